"""Files as the field's tools write them: a small one of our own, and a real one, for each kind."""

import gzip
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from reference import reference_path
from scipy.io import mmread, mmwrite
from scipy.sparse import csc_array

import ranksig as rs
from ranksig.io.folder import UnreadFilesWarning
from ranksig.io.labelling import NormalTissueWarning, UnusedLabelsWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
FILES = Path(__file__).parent / "files"


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True, parents=True)
    (folder / name).write_text(text)
    return folder / name


def real(name):
    return reference_path(f"data/tools/{name}")


def htseq(a, b):
    return f"g1\t{a}\ng2\t{b}\n__no_feature\t99\n__ambiguous\t98\n"


def test_one_rare_list_of_positions(tmp_path):
    rows = [f"g{i}\t1\t{i}\t{i + 9}\t+\t10\t{i}\t7\n" for i in range(3000)]
    rows[1234] = "g1234\t1;X\t5;50\t9;70\t+;-\t26\t1234\t7\n"
    text = "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\n" + "".join(rows)
    study = rs.read(write(tmp_path, "counts.txt", text))
    assert_array_equal(study.X, [range(3000), [7] * 3000])
    assert study.genes.loc["g1234", "Start"] == "5;50"


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("g1\t\t1\t5\ng2\tMPO\t2\t7\n__no_feature\t\t\t9\n__ambiguous\t\t\t8\n", ["g1", "g2"]),
        ("g1\t3\t5\ng2\t4\t7\n__no_feature\t\t9\n", ["g1", "g2"]),
        ("g:001\t5\ng:002\t7\n_ambiguous\t9\n_empty\t8\n_lowaqual\t9\n", ["g:001", "g:002"]),
        ('"g":"001"\t5\n"g":"002"\t7\n_empty\t8\n_notaligned\t9\n', ["g:001", "g:002"]),
    ],
)
def test_attributes_and_summaries_of_htseq_and_dexseq(tmp_path, text, genes):
    X = rs.read(write(tmp_path, "a.txt", text)).X
    assert X.to_dict("index") == {"a": dict(zip(genes, [5, 7], strict=True))}


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("gene", ["ENSG00000000003", "Actb"])
@pytest.mark.parametrize("samples", [1, 3])
def test_an_empty_first_count_of_htseq_is_missing(tmp_path, separator, gene, samples):
    counts = {gene: "", "g2": "7", "g3": "4", "__no_feature": "99"}
    text = "".join(separator.join([name, *[n] * samples]) + "\n" for name, n in counts.items())
    X = rs.read(write(tmp_path, "a.txt", text)).X
    assert X.columns.tolist() == [gene, "g2", "g3"]
    assert_array_equal(X, [[np.nan, 7, 4]] * samples)


@pytest.mark.parametrize("gene", ["g0", "A1BG"])
def test_a_spoilt_first_count_of_htseq_is_no_heading(tmp_path, gene):
    with pytest.raises(ValueError, match="Line 1 has '#DIV/0!'"):
        rs.read(write(tmp_path, "a.txt", f"{gene}\t#DIV/0!\n" + htseq(5, 7)))


@pytest.mark.parametrize("top", ["Counts of May\t\n", "TABLE1\t\ngene\ta\n", "a\n"])
def test_a_title_or_heading_above_htseq_counts_is_no_gene(tmp_path, top):
    X = rs.read(write(tmp_path, "a.txt", top + htseq(5, 7))).X
    assert X.to_dict("index") == {"a": {"g1": 5, "g2": 7}}


def test_summaries_are_no_genes_in_anndata():
    data = anndata.AnnData(pd.DataFrame({"g1": [5.0], "__no_feature": [9.0]}, ["a"]))
    assert rs.read(data).X.to_dict("list") == {"g1": [5]}


def test_real_counts():
    theirs = pd.read_csv(real("featurecounts_by_gene.txt"), sep="\t", comment="#", index_col=0)
    ours = rs.read(real("featurecounts_by_gene.txt")).X
    assert_frame_equal(ours, theirs.iloc[:, 5:].T.astype(float), check_names=False)
    for name, twin, count in [
        ("htseq_withNH_counts_additional_attributes.tsv", "htseq_withNH_counts.tsv", 7124),
        ("htseq_bamfile_no_qualities.h5ad", "htseq_bamfile_no_qualities.tsv", 2356),
        ("dexseq_treated1fb.txt", "dexseq_treated1fb.txt", 400),
    ]:
        theirs = pd.read_csv(real(twin), sep="\t", header=None, index_col=0)[:count]
        assert_array_equal(rs.read(real(name)).X, theirs.T)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("{}.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads"),
        ("{}.quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads"),
        ("{}.tsv", "target_id\tlength\teff_length\ttpm\test_counts"),
    ],
)
def test_folder_of_renamed_quantifications(tmp_path, name, header):
    for sample, tpm in [("a_1", 0.5), ("b", 1.5)]:
        write(tmp_path, name.format(sample), f"{header}\nt1\t9\t8\t{tpm}\t4\nt2\t9\t8\t2.5\t6\n")
    study = rs.read(tmp_path, table="TPM")
    assert study.X["t1"].to_dict() == {"a_1": 0.5, "b": 1.5} and study.units == "TPM"
    assert_array_equal(rs.read(tmp_path, table="counts").X, [[4, 6], [4, 6]])


@pytest.mark.parametrize(("folder", "stem"), [("salmon_sf", "Sample"), ("kallisto", "abundance")])
def test_real_quantifications(folder, stem):
    X = rs.read(real(folder), table="TPM").X
    assert X.index.tolist() == [f"{stem}_1", f"{stem}_2"]
    for path in real(folder).iterdir():
        assert_allclose(X.loc[path.stem], pd.read_csv(path, sep="\t").rename(columns=str.upper).TPM)


def test_a_folder_accounts_for_every_file(tmp_path):
    samples = ["A_htseq.txt", "B_htseq.txt", "C_htseq_rerun.txt", "D.dat", "_E.txt", "sub/F.txt"]
    for i, name in enumerate(samples):
        write(tmp_path, name, htseq(i, 7))
    for name in ["Log.out", "README.txt", "old/2020/G_htseq.txt"]:
        write(tmp_path, name, "Reads\t5\n")
    study = rs.read(tmp_path)
    assert study.samples["file"].tolist() == samples and study.X["g1"].tolist() == [*range(6)]
    assert study.samples["__no_feature"].tolist() == [99] * 6
    assert "Not read as samples: Log.out, README.txt, old/2020." in study.findings()
    write(tmp_path, "H_htseq_cut.txt", "g1\t5\n")
    with pytest.warns(UnreadFilesWarning, match="H_htseq_cut.txt"):
        assert len(rs.read(tmp_path).X) == 6


@pytest.mark.parametrize("dropped", [[], ["File ID"], ["File Name"]])
@pytest.mark.parametrize("made_up", [True, False])
def test_gdc_download_joins_its_sample_sheet(tmp_path, dropped, made_up):
    sheet = pd.DataFrame(
        {
            "File ID": ["f3-aa", "f1-bb", "f2-cc"],
            "File Name": [f"{n}.rna_seq.augmented_star_gene_counts.tsv.gz" for n in "zxy"],
            "Project ID": "CPTAC-3",
            "Case ID": ["C3L-1", "C3L-1", "C3L-2"],
            "Sample Type": ["Tumor", "Normal", "Tumor"],
        }
    )
    text = "gene_id\tunstranded\tstranded_first\nN_unmapped\t9\t9\ng1\t5\t0\ng2\t7\t0\n"
    content = gzip.compress(text.encode()) if made_up else real("gdc_final.tsv.gz").read_bytes()
    for folder, name in sheet.to_numpy()[:, :2]:
        write(tmp_path, f"gdc/{folder}/logs/{name}.parcel", "")
        (tmp_path / "gdc" / folder / name).write_bytes(content)
    write(tmp_path, "gdc/MANIFEST.txt", "id\tfilename\tsize\nf3-aa\tz\t5\n")
    sheet.drop(columns=dropped).to_csv(tmp_path / "sheet.tsv", sep="\t", index=False)
    study = rs.read(tmp_path / "gdc", tmp_path / "sheet.tsv", label="Sample Type")
    assert study.y.to_dict() == {"x": "Normal", "y": "Tumor", "z": "Tumor"}
    assert study.groups.to_dict() == {"x": "C3L-1", "y": "C3L-2", "z": "C3L-1"}


ALIQUOTS = ["TCGA-AA-0001-01A-11R-0000-07", "TCGA-AA-0001-06A-11R-0000-07", "TCGA-AA-0002-01B"]
PATIENTS = ["TCGA-AA-0001", "TCGA-AA-0001", "TCGA-AA-0002"]


def table_of(samples):
    return pd.DataFrame(np.arange(2.0 * len(samples)).reshape(2, -1), ["g1", "g2"], samples)


@pytest.mark.parametrize("spell", [str, str.lower, lambda name: name.replace("-", ".")])
def test_aliquots_join_their_patients(spell):
    study = rs.read(table_of([*map(spell, ALIQUOTS)]), {"TCGA-AA-0002": "b", "TCGA-AA-0001": "a"})
    assert (study.y.tolist(), study.groups.tolist()) == (["a", "a", "b"], PATIENTS)
    assert rs.read(table_of(ALIQUOTS)).groups.tolist() == PATIENTS


def test_a_sample_never_takes_the_label_of_its_patients_other_sample():
    sheet = pd.DataFrame(
        {"PATIENT_ID": PATIENTS[1:], "SAMPLE_ID": [a[:15] for a in ALIQUOTS[1:]], "dx": ["m", "p"]}
    )
    study = rs.read(table_of(ALIQUOTS), sheet, label="dx", unlabelled="drop")
    assert study.y.to_dict() == {ALIQUOTS[1]: "m", ALIQUOTS[2]: "p"}
    with pytest.raises(ValueError, match="without a label: TCGA-AA-0001"):
        rs.read(table_of(PATIENTS[1:]), dict(zip(ALIQUOTS, "pmp", strict=True)))
    with pytest.warns(NormalTissueWarning, match="TCGA-AA-0001-11A"):
        rs.read(
            table_of(["TCGA-AA-0001-11A", ALIQUOTS[2]]), dict(zip(PATIENTS, "aab", strict=True))
        )


def test_cbioportal(tmp_path):
    sheet = "#Sample\tER\n#The sample\tReceptor\n#STRING\tSTRING\n#1\t1\nSAMPLE_ID\tER_STATUS\n"
    sheet = write(tmp_path, "clinical.txt", sheet + "a\tPos\nb\t[Not Evaluated]\nc\tNeg\n")
    with pytest.raises(ValueError, match="without a label: b"):
        rs.read(table_of(list("abc")), sheet, label="ER_STATUS")
    study = rs.read(table_of(list("abc")), sheet, label="ER_STATUS", unlabelled="drop")
    assert study.y.to_dict() == {"a": "Pos", "c": "Neg"}
    noted = write(tmp_path, "noted.txt", "sample\tdx\tseen\na\tx\tseen\nb\ty\tseen\n")
    assert rs.read(table_of(list("ab")), noted, label="dx").y.tolist() == ["x", "y"]
    commented = write(tmp_path, "sheet.txt", "#sample\tdx\na\tx\nb\ty\n")
    assert rs.read(table_of(list("ab")), commented, label="dx").y.tolist() == ["x", "y"]


def test_real_clinical_tables():
    with pytest.warns(UnusedLabelsWarning):
        study = rs.read(
            real("data_expression_median.txt"),
            real("data_clinical_patients.txt"),
            label="OS_STATUS",
            unlabelled="drop",
        )
    theirs = pd.read_csv(real("data_clinical_patients.txt"), sep="\t", skiprows=4, index_col=0)
    assert_array_equal(study.y, theirs["OS_STATUS"][study.groups])
    assert study.samples["DFS_MONTHS"].dtype == float and len(study.X) == 524
    case = reference_path("cases/barcodes")
    study = rs.read(case / "expr.tsv", case / "clinical.tsv")
    assert "".join(study.y) == "abababab" and study.groups.iloc[7] == "TCGA-ZZ-0007"
    case = reference_path("cases/not_available")
    study = rs.read(case / "expr.tsv", case / "clinical.tsv", label="ER_STATUS", unlabelled="drop")
    assert study.y.value_counts().to_dict() == {"Positive": 3, "Negative": 3}


@pytest.mark.parametrize(
    "name",
    "eset.rds eset_promise.rda dgelist.rds elist.rds se.rds se_ranges.rds se_exons.rds".split(),
)
def test_bioconductor_objects_bring_their_tables(name):
    study = rs.read(FILES / name, label="group")
    assert_array_equal(study.X, np.arange(1, 13).reshape(4, 3))
    assert study.y.to_dict() == {"001": "ALL", "s-2": "AML", "s3": "ALL", "s4": "AML"}
    assert study.genes["symbol"].to_dict() == {"p1": "CD33", "p2": "LYZ", "p3": "MPO"}
    assert study.query("age > 2").X.index.tolist() == ["s3", "s4"]


def test_parts_of_bioconductor_objects():
    assert rs.read(FILES / "se.rds", table="tpm").X.iloc[0].tolist() == [0.5, 1, 1.5]
    assert "there is also tpm" in rs.read(FILES / "se.rds").findings()[0]
    dge = FILES / "dgelist.rds"
    for study in [rs.read(dge), rs.read(dge, dge, table="counts", label="group")]:
        assert study.y.tolist() == ["ALL", "AML", "ALL", "AML"] and study.units == "counts"
    assert rs.read(FILES / "eset_promise.rda", table="eset").X.shape == (4, 3)
    with pytest.raises(ValueError, match=r"class Seurat.*saveRDS\(.*GetAssayData"):
        rs.read(FILES / "seurat.rds")
    with pytest.raises(ValueError, match=r"without R .*saveRDS\(.*assay\(x\)"):
        rs.read(FILES / "se_raw.rds")


def test_real_bioconductor_objects():
    study = rs.read(real("sample.ExpressionSet.rda"))
    assert study.X.shape == (26, 500) and list(study.samples) == ["sex", "type", "score"]
    assert study.X.to_numpy().sum() == pytest.approx(4_326_490, abs=10)
    assert rs.read(real("GSE30009_eset.rda")).genes.shape == (359, 2)
    study = rs.read(real("dge.rds"))
    assert study.X.shape == (9, 16624) and set(study.y) == {"Basal", "LP", "ML"}
    assert rs.read(real("sumexpt.rds"), label="Treatment").y.tolist() == ["ChIP", "Input"] * 3


@pytest.mark.parametrize("prefix", ["", "GSM1_a_"])
def test_10x(tmp_path, prefix):
    counts, kinds = csc_array([[0, 1], [2, 0], [5, 6]]), [*["Gene Expression"] * 2, "Antibody"]
    features = {"id": ["e1", "e2", "ab"], "name": ["CD33", "MPO", "CD3"], "feature_type": kinds}
    mmwrite(matrix := tmp_path / f"{prefix}matrix.mtx", counts)
    pd.DataFrame(features).to_csv(
        tmp_path / f"{prefix}features.tsv.gz", sep="\t", header=False, index=False
    )
    with pytest.raises(ValueError, match=rf"needs .*{prefix}barcodes\.tsv"):
        rs.read(tmp_path)
    cells = write(tmp_path, f"{prefix}barcodes.tsv", "AA-1\nCC-1\n")
    with h5py.File(tmp_path / "counts.h5", "w") as file:
        parts = {part: getattr(counts, part) for part in ("data", "indices", "indptr", "shape")}
        parts |= {f"features/{name}": np.array(v, "S") for name, v in features.items()}
        for name, part in {**parts, "barcodes": np.array(["AA-1", "CC-1"], "S")}.items():
            file[f"matrix/{name}"] = part
    for source in (tmp_path, matrix, tmp_path / "counts.h5"):
        study = rs.read(source)
        assert study.X.to_dict("index") == {"AA-1": {"e1": 0, "e2": 2}, "CC-1": {"e1": 1, "e2": 0}}
        assert study.genes["symbol"].tolist() == ["CD33", "MPO"]
        assert rs.read(source, table="Antibody").X["ab"].tolist() == [5, 6]
    cells.write_text("AA-1\n")
    with pytest.raises(ValueError, match="1 names where the matrix has 2"):
        rs.read(tmp_path)
    shutil.copy(matrix, tmp_path / "other_matrix.mtx")
    with pytest.raises(ValueError, match="several matrices"):
        rs.read(tmp_path)


def test_real_10x():
    X = rs.read(real("tenx3")).X
    assert X.shape == (1107, 507)
    assert_array_equal(X.T, mmread(real("tenx3/matrix.mtx.gz")).toarray())


@pytest.mark.parametrize("space", " .")
def test_maxquant(tmp_path, space):
    header = "Protein IDs\tGene names\tIntensity\tIntensity a\tIntensity b\tLFQ intensity a\t"
    header += "LFQ intensity b\tReverse\tPotential contaminant\tPeptide IDs\n"
    rows = ["P1;P2\tHBA1;HBA2\t9\t4\t5\t7\t0\t\t\t1;2", "P3\tMPO\t3\t1\t2\t8\t6\t\t\t3"]
    rows += ["P4\t\t2\t1\t1\t1\t1\t+\t\t4", "P5\tKRT1\t2\t1\t1\t1\t1\t\t+\t5"]
    path = write(tmp_path, "groups.txt", header.replace(" ", space) + "\n".join(rows))
    study = rs.read(path, {"b": "x", "a": "y"})
    assert_array_equal(study.X.loc[["a", "b"]], [[7, 8], [np.nan, 6]])
    assert study.genes["symbol"].to_dict() == {"P1;P2": "HBA1 /// HBA2", "P3": "MPO"}
    assert_array_equal(rs.read(path, table="Intensity").X, [[4, 1], [5, 2]])


def test_real_maxquant():
    theirs = pd.read_csv(real("proteinGroups.txt"), sep="\t").query("Reverse != '+'")
    X = rs.read(real("proteinGroups.txt")).X
    assert_array_equal(X.T, theirs.filter(like="LFQ").replace(0, np.nan))


def rcc(name, count):
    return (
        f"<Header>\nFileVersion,1.7\n</Header>\n\n<Sample_Attributes>\nID,{name}\nOwner,\n"
        "</Sample_Attributes>\n\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
        f"Endogenous1,ESR1,NM_1,{count}\nPositive,POS_A(128),ERCC_1,900\nNegative,NEG_A(0),ERCC_2,3\n"
        "Housekeeping,ACTB,NM_2,70\n</Code_Summary>\n"
    )


def test_nanostring(tmp_path):
    write(tmp_path, "GSM1_run_01.RCC", rcc("ann", 5))
    last = write(tmp_path, "GSM2_run_02.RCC", rcc("bob", 6))
    for names in (["ann", "bob"], ["GSM1", "GSM2"], ["GSM1_run_01", "GSM2_run_02"]):
        study = rs.read(tmp_path, {names[1]: "y", names[0]: "x"})
        assert study.X.to_dict("list") == {"ESR1": [5, 6], "ACTB": [70, 70]}
        assert study.y.tolist() == ["x", "y"] and study.samples["NEG_A(0)"].tolist() == [3, 3]
    last.write_text(rcc("bob", 6)[:-18])
    with pytest.raises(ValueError, match=r"02\.RCC: .*cut off"):
        rs.read(tmp_path)


def test_real_nanostring():
    study = rs.read(real("rcc"))
    assert study.X.shape == (3, 58) and study.X["FOXA1"].iloc[0] == 2845
    assert study.samples.filter(regex="POS|NEG").shape == (3, 14)


def test_gct_notes(tmp_path):
    text = "#1.3\n2\t1\t1\t1\nid\tplate\ta\ndose\t-666\t-666\np1\t-666\t5\np2\tx\t-666\n"
    study = rs.read(write(tmp_path, "a.gct", text))
    assert study.genes["plate"].isna().tolist() == [True, False]
    assert study.samples["dose"].isna().all() and study.X["p2"].item() == -666
    for words, column in [(["CD33", "MPO"], "symbol"), (["U1234", "M5678"], "description")]:
        text = f"#1.2\n2\t1\nName\tDescription\tTPM\np1\t{words[0]}\t5\np2\t{words[1]}\t7\n"
        study = rs.read(write(tmp_path, "a.gene_tpm.gct", text))
        assert study.genes[column].tolist() == words
        assert (study.X.index.item(), study.units) == ("a", "TPM")


def test_real_gct_notes():
    assert rs.read(real("mini_gctoo_for_testing.gct")).genes["mfc_plate_id"].isna().all()
    assert rs.read(real("downsampled.bam.gene_tpm.gct")).genes["symbol"].iloc[1] == "WASH7P"
