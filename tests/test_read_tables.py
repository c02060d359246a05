"""Plain tables as people save them. Each must give the one right study, or say why not."""

import bz2
import gzip
import itertools
import lzma
import zipfile
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import ranksig as rs
from ranksig.io import files, formats
from ranksig.io.grid import Grid, margin
from ranksig.io.labelling import NamesAsClassesWarning, UnusedLabelsWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SAMPLES, GENES = ["s1", "s2", "s3", "s4"], ["CD33", "NA", "MPO", "LYZ", "TP53"]
CLASSES = ["ALL", "AML", "AML", "ALL"]
VALUES = np.arange(20).reshape(5, 4).T + 0.5
CLEAN = pd.DataFrame(VALUES.T, GENES, SAMPLES).to_csv(index_label="gene")
BODY = CLEAN.split("\n", 1)[1]
SHEET = "sample,class\ns3,AML\ns1,ALL\ns4,ALL\ns2,AML\n"


@pytest.fixture
def read(tmp_path):
    def read(text, sheet=None, **options):
        (tmp_path / "table.txt").write_bytes(text.encode())
        if sheet is not None:
            options["labels"] = tmp_path / "labels.txt"
            options["labels"].write_bytes(sheet.encode())
        return rs.read(tmp_path / "table.txt", **options)

    return read


def check(study, samples=SAMPLES, genes=GENES):
    assert (study.X.index.tolist(), study.X.columns.tolist()) == (samples, genes)
    assert_array_equal(study.X, VALUES)
    assert study.y.tolist() == CLASSES


def each_line(edit, text=CLEAN):
    return "".join(edit(i, line) + "\n" for i, line in enumerate(text.splitlines()))


def sideways(text):
    rows = zip(*(line.split(",") for line in text.splitlines()), strict=True)
    return "".join(",".join(row) + "\n" for row in rows)


TABLES = {
    "clean": CLEAN,
    "sideways": sideways(CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": each_line(lambda i, s: '"' + s.replace(",", '","') + '"').replace(
        ".", ","
    ),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "separator hint": "sep=,\n" + CLEAN,
    "titles": "Table S1\nExported on 3 May 2021, by AB\n\n" + CLEAN,
    "padded titles": "Table S1,,,,\n,,,,\n" + CLEAN + ",,,,\n,,,,\n",
    "title with a number": "Samples,4,,,\n" + CLEAN,
    "merged group headings": ",Batch 1,,Batch 2,\n" + CLEAN,
    "comments": "# made by a script, version 2\n" + CLEAN + "# the end\n",
    "commented header": "#" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "row of units": CLEAN.replace("\n", "\n,(TPM),,(TPM),\n", 1),
    "footnote": CLEAN + "Values are log2 TPM.,,,,\n",
    "totals": CLEAN + "Total,1,2,3,4\n",
    "mean column": each_line(lambda i, s: s + ("," + ["Mean", "7.5"][i > 0])),
    "trailing separators": each_line(lambda i, s: s + ",,"),
    "trailing separator below the header": each_line(lambda i, s: s + "," * (i > 0)),
    "empty first columns": each_line(lambda i, s: ",," + s),
    "empty corner": ",s1,s2,s3,s4\n" + BODY,
    "R's short header": "s1,s2,s3,s4\n" + BODY,
    "R's short header, saved by Excel": "s1,s2,s3,s4,\n" + BODY,
    "R's short header under a title": "My study\ns1,s2,s3,s4\n" + BODY,
    "row numbers": each_line(lambda i, s: f"{i or ''},{s}"),
    "R's row numbers": each_line(lambda i, s: f"{i},{s}" if i else s),
    "filtered row numbers": each_line(lambda i, s: f"{i * 1000 or ''},{s}"),
    "description first": each_line(lambda i, s: (f"gene number {i}," if i else "Title,") + s),
    "description last": each_line(lambda i, s: s + (f',"a, b {i}"' if i else ",Description")),
    "numeric notes": each_line(lambda i, s: s + (f",{i},{i}00" if i else ",Entrez ID,Length")),
    "chromosomes": each_line(lambda i, s: s + "," + ["chr", *"19X12"][i]),
    "spaces around cells": CLEAN.replace(",", " , "),
    "header repeated below": CLEAN + "gene,s1,s2,s3,s4\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_table_as_saved(read, name):
    check(read(TABLES[name], SHEET))
    assert_array_equal(read(TABLES[name], known_genes=["MPO", "ABSENT"]).X, VALUES)


SHEETS = {
    "no header": SHEET.split("\n", 1)[1],
    "class first": "class,sample\nAML,s3\nALL,s1\nALL,s4\nAML,s2\n",
    "sideways": sideways(SHEET),
    "spaces": SHEET.replace(",", " "),
    "R's write.csv": '"","x"\n"s2","AML"\n"s1","ALL"\n"s3","AML"\n"s4","ALL"\n',
    "R's write.table": '"x"\n"s2" "AML"\n"s1" "ALL"\n"s3" "AML"\n"s4" "ALL"\n',
    "row numbers": each_line(lambda i, s: f"{i or ''},{s}", SHEET),
    "more columns": each_line(lambda i, s: s + "," + ["age", *"1234"][i], SHEET),
    "title and stray spaces": "My samples\n\n" + SHEET.replace("ALL", " ALL "),
    "a row twice": SHEET + "s1,ALL\n",
    "list": "ALL\nAML\nAML\nALL\n",
    "list with a heading": "outcome of care\nALL\nAML\nAML\nALL\n",
    "list on one line": "ALL AML AML ALL\n",
    "list with row numbers": '"","x"\n"1","ALL"\n"2","AML"\n"3","AML"\n"4","ALL"\n',
    "CLS": "4 2 1\n# ALL AML\n0 1 1 0\n",
    "CLS in words": "4 2 1\n#AML ALL\nALL AML AML ALL\n",
}


@pytest.mark.parametrize("name", SHEETS)
def test_labels_as_saved(read, name):
    check(read(CLEAN, SHEETS[name]))
    check(read(sideways(CLEAN), SHEETS[name]))


def test_labels_as_objects(read):
    named = pd.Series(CLASSES, SAMPLES)[::-1]
    for labels in [named, named.to_dict(), named.to_frame(), named.reset_index(), CLASSES]:
        check(read(CLEAN, labels=labels))
    shuffled = pd.DataFrame({"id": SAMPLES, "class": CLASSES}).iloc[[2, 0, 1, 3]]
    check(read(CLEAN, labels=shuffled))


def test_labels_with_spaces_and_the_label_none(read):
    assert read(CLEAN, "B cell\nT cell\nT cell\nB cell\n").y.tolist()[:2] == ["B cell", "T cell"]
    assert read(CLEAN, SHEET.replace("ALL", "None")).y.tolist()[:2] == ["None", "AML"]


INSIDE = {
    "row below the header": CLEAN.replace("\n", "\nclass,ALL,AML,AML,ALL\n", 1),
    "row above the header": "class,ALL,AML,AML,ALL\n" + CLEAN,
    "last row": CLEAN + "class,ALL,AML,AML,ALL\n",
    "row among the genes": CLEAN.replace("MPO", "class,ALL,AML,AML,ALL\nMPO"),
}


@pytest.mark.parametrize("name", INSIDE)
@pytest.mark.parametrize("turn", [str, sideways])
def test_labels_inside_the_table(read, name, turn):
    text = turn(INSIDE[name])
    check(read(text))
    check(read(text.replace("class", "Dx"), label="Dx"))
    coded = read(text.replace("ALL", "0").replace("AML", "1"), label="class")
    assert_array_equal(coded.X, VALUES)
    assert coded.y.to_dict() == {"s1": 0, "s2": 1, "s3": 1, "s4": 0}


def test_numeric_classes_are_never_a_gene(read):
    study = read(sideways(CLEAN + "outcome,0,1,1,0\nage,61,35,50,44\n"), genes_in="columns")
    assert study.X.columns.tolist() == GENES
    assert "outcome, age" in repr(study)
    assert study.query("age > 49").X.index.tolist() == ["s1", "s3"]
    study = read(sideways(CLEAN + "smoker,0,1,1,0\n"), SHEET, ignore="smoker")
    check(study)


@pytest.mark.parametrize(
    "names", [["001", "002", "010", "1"], ["4", "3", "2", "1"], ["17", "5", "x9", "230"]]
)
@pytest.mark.parametrize("corner", ["gene,", ",", "", "Whatever,"])
def test_numeric_sample_names(read, names, corner):
    sheet = pd.Series(CLASSES, names, name="class").sort_index().to_csv(index_label="sample")
    text = corner + ",".join(names) + "\n" + BODY
    check(read(text, sheet), samples=names)
    if corner:
        check(read(sideways(text), sheet), samples=names)


@pytest.mark.parametrize("corner", ["Entrez_Gene_Id,", "GeneID,", ",", "", "Whatever,"])
def test_numeric_gene_names(read, corner):
    genes = ["945", "1", "4353", "4069", "7157"]
    text = corner + pd.DataFrame(VALUES.T, genes, SAMPLES).to_csv()[1:]
    check(read(text, SHEET), genes=genes)
    assert_array_equal(read(text, known_genes=["945"]).X["945"], VALUES[:, 0])


def test_row_numbers_do_not_pass_for_numeric_sample_names(read):
    sheet = ",sample,class\n1,3,AML\n2,1,ALL\n3,4,ALL\n4,2,AML\n"
    check(read("gene,1,2,3,4\n" + BODY, sheet), samples=list("1234"))


def test_a_numeric_column_does_not_pass_for_the_sample_names(read):
    table, sheet = "gene,1,2,3,4\n" + BODY, "4,1,ALL\n3,2,AML\n1,3,AML\n2,4,ALL\n"
    check(read(table, "batch,sample,class\n" + sheet), samples=list("1234"))
    with pytest.raises(ValueError, match="Two columns"):
        read(table, "batch,code,class\n" + sheet)


def test_labels_that_were_shuffled_are_not_taken_by_position(read):
    with pytest.raises(ValueError, match="fits neither"):
        read(CLEAN, labels=pd.Series(CLASSES, [3, 1, 2, 0]))


def test_a_sample_of_words_is_mentioned(read):
    study = read("gene,a,b,c\nCD33,1,<LOD,3\nMPO,5,<LOD,7\n", genes_in="rows")
    assert "not read as measurements: b" in repr(study)


def test_a_known_gene_may_look_like_a_heading(read):
    assert read("gene,a\nAGE,5\nMPO,7\n", known_genes=["AGE"]).X.loc["a", "AGE"] == 5


def test_names_that_r_rewrote(read):
    sheet = "sample,class\n03,AML\nA-1,ALL\nd,ALL\nB 2,AML\n"
    check(read("gene,A.1,B.2,X03,d\n" + BODY, sheet), samples=["A.1", "B.2", "X03", "d"])


def test_tables_without_names(read):
    bare = "".join(line.split(",", 1)[1] + "\n" for line in BODY.splitlines())
    numbered = ["g1", "g2", "g3", "g4", "g5"]
    check(read(BODY, labels=CLASSES))
    check(read(bare, labels=CLASSES), genes=numbered)
    with pytest.warns(NamesAsClassesWarning, match="read as their classes"):
        check(read("ALL,AML,AML,ALL\n" + bare), genes=numbered)


ONE_SAMPLE = {
    "gene,p7\nCD33,5\nMPO,7\n": "p7",
    "gene\tTPM\nCD33\t5\nMPO\t7\n": "table",
    "CD33\t5\nMPO\t7\n": "table",
    "CD33 5.0\nMPO 7.0\n": "table",
    '"p7"\n"CD33" 5\n"MPO" 7\n': "p7",
    "Patient 7\ngene;p7\nCD33;5,0\nMPO;7,0\n": "p7",
    "gene,007\nCD33,5\nMPO,7\n": "007",
    "CD33,MPO\n5,7\n": "table",
    "sample,CD33,MPO\n007,5,7\n": "007",
    ",CD33,MPO\np7,5,7\n": "p7",
    "CD33,MPO\np7,5,7\n": "p7",
    "id,symbol,p7\nENSG1,CD33,5\nENSG2,MPO,7\n": "p7",
}


@pytest.mark.parametrize("text", ONE_SAMPLE)
def test_one_sample_by_its_known_genes(read, text):
    X = read(text, known_genes=["MPO", "CD33"]).X
    assert X.to_dict("index") == {ONE_SAMPLE[text]: {"CD33": 5, "MPO": 7}}


def test_known_genes_by_another_ensembl_version(read):
    text = "id,a\nENSG00000182378.14_PAR_Y,0\nENSG00000182378.14,5\nENSG00000105383,7\n"
    known = ["ENSG00000182378.15", "ENSG00000105383.2"]
    assert read(text, known_genes=known).X.loc["a", known].tolist() == [5, 7]


def test_known_genes_through_an_annotation(read):
    study = read(CLEAN, known_genes=["SIGLEC3"], annotation={"CD33": "SIGLEC3"})
    assert_array_equal(study.X["SIGLEC3"], VALUES[:, 0])


def test_a_symbol_with_two_probes_is_not_guessed(read):
    study = read("id,symbol,a\np1,CD33,5\np2,CD33,6\np3,MPO,7\n", known_genes=["CD33", "MPO"])
    assert study.X.columns.tolist() == ["p1", "p2", "MPO"]
    assert "CD33" in study.findings()[-1]


REFUSED = [
    ("gene,s1,s2\nx1,1,2\nx2,3,4\nx3,5,6\n", None, "Nothing says which side.*genes_in="),
    ("gene,s1,s2\nx1,1,2\nx2,3,4\n", "a\nb\n", "Nothing says which side"),
    (CLEAN, SHEET.replace("s2,", "s02,"), "without a label: s2. Labels without a sample: s02"),
    (CLEAN, SHEET.replace("s2,AML", "s2,NA"), "without a label: s2"),
    (CLEAN, SHEET.replace("\ns", "\np"), "named p3, p1, p4.*s1, s2, s3"),
    (CLEAN, SHEET.replace("\ns", "\np").split("\n", 1)[1], "fits neither"),
    (CLEAN, "sample,class\n1,a\n2,b\n3,b\n4,a\n", "fits neither"),
    (CLEAN, SHEET + "s1,AML\n", "different rows for the same sample: s1"),
    (CLEAN, "a\nb\na\n", "3 labels"),
    (CLEAN, "class\na\nb\na\n", "3 labels"),
    (CLEAN, "Dx\na\nb\na\n", "3 labels below the heading 'Dx'"),
    (CLEAN, "sample,age,sex\ns1,1,F\ns2,2,F\ns3,3,M\ns4,4,M\n", "label=: 'age', 'sex'"),
    (CLEAN, "4 2 1\n# ALL AML\n1 0 0 1\n", "two ways"),
    (CLEAN, "4 2 1\n# ALL AML\n0 1 1\n", "cut off"),
    (CLEAN, "#numeric\n#age\n1 2 3 4\n", "continuous"),
    (CLEAN.replace("s2", "s1"), SHEET, "more than once: s1"),
    (CLEAN[:-8], SHEET, "Line 6 .* cut off"),
    (CLEAN + "GAP", SHEET, "Line 7 .* cut off"),
    (CLEAN.replace("9.5,", "", 1), SHEET, "Line 4 has 4 cells"),
    (CLEAN.replace("9.5", "9,5", 1), SHEET, "Line 4 has 6 cells"),
    (CLEAN.replace("9.5", "#DIV/0!", 1), SHEET, "Line 4 has '#DIV/0!'"),
    (CLEAN.replace("0.5", "n.d.", 1), SHEET, "Line 2 has 'n.d.'"),
    (CLEAN.replace(",s4", ""), SHEET, "Give every column a heading"),
    (CLEAN.replace("s2", ""), SHEET, "no name for sample number 2"),
    ("gene;a;b\nCD33;1,234;17\nMPO;5;2,345\n", None, "decimal="),
    ("gene\ta\tb\nCD33\t1.200\t17\nMPO\t5\t45\n", None, "decimal="),
    ("", None, "empty"),
    ("gene,s1,s2\n", None, "no table of numbers"),
    ("<html><body>Not found</body></html>\n", None, "no table of numbers"),
]


@pytest.mark.parametrize(("text", "sheet", "message"), REFUSED)
def test_refusal_names_the_cause(read, text, sheet, message):
    with pytest.raises(ValueError, match=message):
        read(text, sheet)


def test_samples_without_a_partner_are_named(read):
    with pytest.warns(UnusedLabelsWarning, match="Labels without a sample: s9"):
        study = read(CLEAN, SHEET.replace("s2,", "s9,"), unlabelled="drop")
    assert study.y.to_dict() == {"s1": "ALL", "s3": "AML", "s4": "ALL"}
    assert_array_equal(study.X, VALUES[[0, 2, 3]])
    assert "want of a label: s2" in repr(study)


@pytest.mark.parametrize(
    ("text", "sheet", "message"),
    [
        (CLEAN.replace("LYZ", "MPO"), SHEET, "Duplicate gene names: MPO"),
        (CLEAN.replace("LYZ", "2-Sep"), SHEET, "dates or numbers: 2-Sep"),
        (CLEAN, SHEET.replace("s1,ALL", "s1,A_LL"), "'A_LL', 'ALL' count as different"),
    ],
)
def test_doubtful_names_are_kept_and_pointed_out(read, text, sheet, message):
    with pytest.warns(UserWarning, match=message):
        study = read(text, sheet)
    assert study.X.columns.tolist() == [line.split(",")[0] for line in text.splitlines()[1:]]
    assert message in " ".join(study.findings())


def test_compression_and_encoding(tmp_path):
    for ending, module in [("gz", gzip), ("bz2", bz2), ("xz", lzma)]:
        path = tmp_path / f"table.csv.{ending}"
        path.write_bytes(module.compress(CLEAN.encode()))
        check(rs.read(path, labels=CLASSES))
        path.write_bytes(path.read_bytes()[:-12])
        with pytest.raises(ValueError, match="cut off"):
            rs.read(path, labels=CLASSES)
    with zipfile.ZipFile(tmp_path / "table.zip", "w") as archive:
        archive.writestr("table.csv", CLEAN.encode("utf-16"))
    with pytest.raises(ValueError, match="encoding="):
        rs.read(tmp_path / "table.zip", labels=CLASSES)
    check(rs.read(tmp_path / "table.zip", labels=CLASSES, encoding="utf-16"))


def test_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "study.xlsx"
    book.active.append(["Read me first"])
    table, sheet = book.create_sheet("TPM"), book.create_sheet("samples")
    names, genes = ["001", 2, "s3", "s4"], [*GENES[:4], datetime(2021, 9, 2)]
    for row in [[None, "Table S1"], [], [None, "gene", *names]]:
        table.append(row)
    for gene, values in zip(genes, VALUES.T.tolist(), strict=True):
        table.append([None, gene, *values])
    for row in [["sample", "class"], *list(zip(names, CLASSES, strict=True))[::-1]]:
        sheet.append(row)
    book.save(path)
    with pytest.raises(ValueError, match="table=: 'TPM', 'samples'"):
        rs.read(path)
    with pytest.warns(UserWarning, match="dates or numbers: 2021-09-02"):
        study = rs.read(path, labels=path, table="TPM")
    check(study, ["001", "2", "s3", "s4"], [*GENES[:4], "2021-09-02"])


def test_an_error_cell_in_a_workbook_is_missing(tmp_path):
    frame = pd.DataFrame(VALUES.T, GENES, SAMPLES).astype(object)
    frame.iloc[2, 1] = "#DIV/0!"
    frame.to_excel(tmp_path / "study.xlsx")
    assert np.argwhere(rs.read(tmp_path / "study.xlsx", labels=CLASSES).X.isna()).tolist() == [
        [1, 2]
    ]


def test_limits(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_VALUES", 19)
    with pytest.raises(ValueError, match="past the limit of 19 values"):
        read(CLEAN, SHEET)
    monkeypatch.setattr(files, "MAX_BYTES", 50)
    with pytest.raises(ValueError, match=r"past the limit of .* GiB"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("shape", "marks", "counts", "turned"),
    list(itertools.product([(6, 40), (30, 700)], [",.", ";,"], [True, False], [True, False])),
)
def test_any_table_comes_back(read, shape, marks, counts, turned):
    rng = np.random.default_rng([*shape, counts, turned, *marks.encode()])
    values = rng.poisson(rng.lognormal(1, 3, shape[1]), shape) if counts else rng.normal(size=shape)
    X = pd.DataFrame(values, rng.permutation(shape[0]) + 2000, rng.permutation(shape[1]) + 1)
    X = X.rename(index=str, columns=str).rename_axis(index="sample", columns="gene")
    X = X if counts else X.mask(rng.random(shape) < 0.1)
    y = pd.Series(rng.choice(["a", "b"], len(X)), X.index, name="class")
    text = (X.T if turned else X).to_csv(sep=marks[0], decimal=marks[1], na_rep="NA")
    study = read(text, y.sample(frac=1, random_state=0).to_csv())
    assert_frame_equal(study.X, X.astype(float), rtol=1e-12)
    assert study.y.equals(y)


@pytest.mark.parametrize("cell", ["7.5", "NA", "", "n.d.", "7,8"])
def test_one_odd_cell_deep_in_a_large_table_of_counts(read, cell):
    lines = [f"g{i}," + ",".join([str(i)] * 40) + "\n" for i in range(2000)]
    lines[1234] = lines[1234].replace(",1234", f",{cell}", 1)
    text = "gene," + ",".join(f"s{j}" for j in range(40)) + "\n" + "".join(lines)
    if cell in ("n.d.", "7,8"):
        with pytest.raises(ValueError, match="Line 1236"):
            read(text, genes_in="rows")
    else:
        found = read(text, genes_in="rows").X["g1234"][:2]
        assert_array_equal(found, [7.5 if cell == "7.5" else np.nan, 1234])


def test_data_frames():
    frame = pd.DataFrame(VALUES, SAMPLES, GENES)
    check(rs.read(frame.assign(dx=CLASSES), label="dx"))
    check(rs.read(frame.T.reset_index(names="gene"), labels=CLASSES))
    assert_allclose(rs.read(frame.T, known_genes=["MPO"]).X, VALUES)


@pytest.mark.parametrize(("separator", "decimal"), [",.", ";,", "\t.", " ."])
@pytest.mark.parametrize("missing", ["NA", "-", ".", "None"])
def test_missing_values_and_decimal_commas_leave_text_alone(read, separator, decimal, missing):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 4)), columns=SAMPLES).mask(rng.random((300, 4)) < 0.3)
    X = X.rename("g.{}".format).rename_axis("gene")
    notes = [missing, "a, b.c; d", 'the "x" one'] * 100
    table = X.assign(note=notes)[["note", *SAMPLES]]
    text = table.to_csv(sep=separator, decimal=decimal, na_rep=missing)
    study = read(text, genes_in="rows")
    assert_frame_equal(study.X.T, X, check_names=False, check_exact=True)
    assert study.genes["note"].tolist() == notes


def test_a_new_format_is_one_entry(read, monkeypatch):
    def read_toy(source):
        values = np.array([source.lines[1].split()], float)
        return Grid(values, margin(["s1"]), margin(["CD33", "MPO"]), "columns")

    toy = SimpleNamespace(recognises=lambda source: source.starts_with("TOY"), read=read_toy)
    monkeypatch.setattr(formats, "FORMATS", [*formats.FORMATS, toy])
    assert read("TOY\n5 7\n").X.to_dict("index") == {"s1": {"CD33": 5, "MPO": 7}}


def test_an_annotation_may_be_in_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "x.csv").write_text("probe,s1,s2\np1,1,2\np2,3,4\n")
    (tmp_path / "chip.csv").write_text("probe,symbol\np1,CD33\np2,MPO\n")
    study = rs.read("~/x.csv", genes_in="rows", annotation="~/chip.csv")
    assert study.genes["symbol"].tolist() == ["CD33", "MPO"]


@pytest.mark.parametrize("word", ["NAN", "NA5", "NA ", "-NA"])
def test_a_cell_that_starts_like_na_is_missing_or_refused(tmp_path, word):
    rows = [f"g{i},NA,{i}.5,{word if i == 30 else 2},NA" for i in range(40)]
    (path := tmp_path / "x.csv").write_text("\n".join(["gene,a,b,c,d", *rows]))
    if word in ("NA5", "-NA"):
        with pytest.raises(ValueError, match="Line 32"):
            rs.read(path)
    else:
        assert rs.read(path).X.isna().sum(axis=1).tolist() == [40, 0, 1, 40]
