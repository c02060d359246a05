"""The command line, as a user types it."""

import io
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference import reference_path

import ranksig as rs
from ranksig.cli import fit, search
from ranksig.cli.parser import main
from ranksig.core.model import MODELS

STUDY = rs.simulate([24, 16], 60, n_pairs=6, noise=0.15)
X, Y = STUDY.X.round(2), STUDY.y
TRAIN = "train.csv --labels samples.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("train.csv")
    more = {
        "mouse": np.arange(40) // 2,
        "lab": np.arange(40) % 2,
        "split": ["train"] * 3 + ["test"],
    }
    more["split"] *= 10
    Y.to_frame().assign(**more)[::-1].to_csv("samples.csv")

    def run(line, status=0):
        assert main(shlex.split(line)) == status, capsys.readouterr()
        return capsys.readouterr()

    return run


def calls(text):
    return pd.read_csv(io.StringIO(text), sep="\t", index_col=0)


@pytest.mark.parametrize(
    ("words", "model"),
    [
        ("", rs.KTSP()),
        (
            "-k 5 --threshold 2 --positive B --equal strict",
            rs.KTSP(k=5, threshold=2, positive="B", equal="strict"),
        ),
        (
            "-k 5 --sensitivity 0.9 --positive B",
            rs.TunedThreshold(rs.KTSP(k=5), sensitivity=0.9, positive="B"),
        ),
        ("--model tsp --select vote", rs.TSP(select="vote")),
        ("--model logistic --genes-per-class 4", rs.PairLogistic(genes_per_class=4)),
        (
            "--model subset-knn --size 3 --keep 30,20 --scale rank",
            rs.SubsetKNN(3, keep=(30, 20), scale="rank"),
        ),
        ("--model knn -k 3", rs.KNN(3)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fit_and_predict_give_what_the_library_gives(run, words, model):
    out, err = run(f"fit {TRAIN} {words} --cv 3 --out rule.json")
    assert out.startswith(model.fit(X, Y).describe())
    assert str(rs.cross_validate(model, X, Y, cv=3)) in out
    assert "Read 40 samples and 60 genes: A 24, B 16" in err
    for more in ("", "--explain"):
        table = calls(run(f"predict rule.json train.csv {more}").out)
        assert table["call"].to_dict() == dict(zip(X.index, model.predict(X), strict=True))
        assert any(name.startswith(("votes", "probability")) for name in table)
    assert table.shape == model.explain(X).shape


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "5-fold cross-validation, repeated"),
        ("--groups mouse --cv loo", "leave-one-group-out"),
        ("--study lab --cv study", "leave-one-batch-out"),
        ("--cv split", "30 training and 10 test"),
        ("--repeats 2", "5-fold cross-validation, repeated 2 times"),
    ],
)
def test_ways_to_hold_out(run, words, said):
    assert said in " ".join(run(f"fit {TRAIN} -k 3 {words}").out.split())


@pytest.mark.parametrize("model", ["ktsp", "knn --scale rank"])
@pytest.mark.parametrize("option", ["--target new.csv", "--genes genes.txt"])
def test_fit_keeps_to_another_platforms_genes(run, option, model):
    platform = X.iloc[:, ::2].assign(other=1.0)
    platform.to_csv("new.csv")
    Path("genes.txt").write_text("\n".join(["gene", *platform]))
    out, err = run(f"fit {TRAIN} --model {model} {option} --cv 2 -o rule.json")
    assert set(rs.load_rule("rule.json").genes_) <= set(platform)
    assert "Using 30 genes" in err
    assert ("KTSP(genes=[30 listed]): stratified" in out) == (model == "ktsp")
    assert ("Verdict" in out) == ("target" in option)
    assert calls(run("predict rule.json new.csv").out)["call"].notna().all()


def test_predict_takes_one_sample_either_way_up_and_only_the_rules_genes(run):
    run(f"fit {TRAIN} -k 3 --cv none -o rule.csv")
    rule = rs.load_rule("rule.csv")
    one = X.loc[["s40"], rule.genes_[::-1]]
    one.to_csv("row.csv")
    one.T.to_csv("column.tsv", sep="\t")
    one.T.to_csv("s40.txt", sep="\t", header=False)
    for name in ("row.csv", "column.tsv", "s40.txt"):
        table = calls(run(f"predict rule.csv {name}").out)
        assert table.to_dict() == rule.explain(one).iloc[:, :4].to_dict()


def test_predict_names_missing_genes_and_calls_whom_it_can(run):
    run(f"fit {TRAIN} -k 3 --cv none -o rule.json --units counts")
    first, _, second, *_ = rs.load_rule("rule.json").genes_
    new = X.drop(columns=first)
    new.loc["s01", second] = np.nan
    new.to_csv("new.csv")
    out, err = run("predict rule.json new.csv --units TPM")
    assert calls(out)["call"].isna().tolist() == [True] + [False] * 39
    assert first in err
    assert "Gene length reorders pairs" in err
    new.drop(columns=second).to_csv("new.csv")
    assert "Verdict: fails" in run("predict rule.json new.csv", status=1).err


def test_predict_collapses_probes_to_the_rules_symbols(run):
    rs.save_rule(rs.make_rule("if CD33 > MYB then AML, else ALL"), "rule.json")
    Path("new.csv").write_text("probe,symbol,s1,s2\np1,CD33,5,1\np2,MYB,3,3\np3,MYB,0,0\n")
    assert "Pass --collapse symbol" in run("predict rule.json new.csv", status=1).err
    out, err = run("predict rule.json new.csv --collapse symbol")
    assert calls(out)["call"].tolist() == ["AML", "ALL"]
    assert "Not found" not in err


def test_numbered_genes_and_classes_survive_the_files(run):
    numbered = X.set_axis(range(7001, 7061), axis=1)
    model = rs.KTSP(k=3).fit(numbered, (Y == "B").astype(int))
    rs.save_rule(model, "rule.json")
    numbered.T.rename_axis("entrez").to_csv("new.csv")
    assert calls(run("predict rule.json new.csv").out)["call"].tolist() == list(
        model.predict(numbered)
    )


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(run):
    run(f"fit {TRAIN} --cv none -o rule.json")
    X[:3].set_axis(["=1+1", "007", "a\x1b[2Jb"]).rename_axis("sample").to_csv("new.csv")
    assert calls(run("predict rule.json new.csv").out).index.tolist() == ["'=1+1", "007", "a?[2Jb"]


def test_search_estimates_resumes_and_writes_every_subset(run):
    assert "subsets on" in run(f"search {TRAIN} --size 3 --estimate").out
    line = f"search {TRAIN} --size 3 --keep 70 --checkpoint state -o subsets.csv"
    out = run(line).out
    assert "not accuracies" in out
    assert run(line).out == out
    found, table = rs.search_subsets(X, Y, size=3, keep=70), pd.read_csv("subsets.csv")
    triples = table.query("size == 3")
    assert list(map(tuple, triples.filter(like="gene_").to_numpy())) == list(found[3]["genes"])
    assert table["search_score"].tolist() == [*found[2]["correct"], *found[3]["correct"]]
    assert "other settings" in run(f"{line} --scale log", status=1).err


def test_reports(run):
    run(f"fit {TRAIN} -k 3 --groups mouse --batch lab --cv 3 --report fit.html")
    assert all(words in Path("fit.html").read_text("utf-8") for words in ["20 groups", "2 batches"])
    run(f"search {TRAIN} --size 2 --report search.html")
    assert "</html>" in Path("search.html").read_text("utf-8")


def test_predict_calls_samples_new_only_if_that_is_known(run):
    model = rs.KTSP(k=3).fit(X[::2], Y[::2])
    for name in ("rule.json", "rule.csv"):
        rs.save_rule(model, name)
    X[::2].to_csv("seen.csv")
    err = run("predict rule.json seen.csv --labels samples.csv --report r.html", status=1).err
    assert "no estimate of accuracy" in err
    assert not Path("r.html").exists()

    err = run(f"predict rule.json {TRAIN} --report r.html").err
    assert f"({model.score(X[1::2], Y[1::2]):.1%}), on samples that are new" in err
    assert "The data were 20 samples" in Path("r.html").read_text("utf-8")

    err = run("predict rule.csv seen.csv --labels samples.csv --report r.html").err
    assert "may or may not have trained" in err
    assert "Held-out" not in Path("r.html").read_text("utf-8")


def test_patient_and_batch_columns_are_used_unasked(run):
    sheet = pd.read_csv("samples.csv").rename(columns={"mouse": "Patient ID", "lab": "batch"})
    sheet.to_csv("named.csv", index=False)
    out = " ".join(run("fit train.csv --labels named.csv -k 3").out.split())
    study = rs.read("train.csv", "samples.csv", groups="mouse", batch="lab")
    expected = rs.cross_validate(rs.KTSP(k=3), study)
    assert "40 samples in 20 groups" in out
    assert f"{expected.balanced_accuracy:.1%}" in out
    assert "within batches" in out


def test_ct_values_are_turned_round(run):
    run(f"fit {TRAIN} --cv none -o rule.json")
    (40 - X).to_csv("qpcr.csv")
    expected = calls(run("predict rule.json train.csv").out)
    pd.testing.assert_frame_equal(calls(run("predict rule.json qpcr.csv --units Ct").out), expected)
    out, err = run("predict rule.json qpcr.csv", status=1)
    assert not out
    assert "--units Ct" in err


def test_a_table_that_was_standardized_gene_by_gene_is_refused(run):
    run(f"fit {TRAIN} --cv none -o rule.json")
    ((X - X.mean()) / X.std()).to_csv("z.csv")
    out, err = run("predict rule.json z.csv", status=1)
    assert not out
    assert "gene by gene" in err


def test_an_empty_sample_gets_no_call(run):
    run(f"fit {TRAIN} --cv none -o rule.json")
    X[:2].mul([1, 0], axis=0).to_csv("new.csv")
    table = calls(run("predict rule.json new.csv").out)
    assert table["status"].tolist() == ["decided", "no call"]
    assert table["call"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("model", "column"), [(rs.KTSP(k=3), "votes for"), (rs.PairLogistic(), "probability of")]
)
def test_a_class_may_have_signs_in_its_name(run, model, column):
    rs.save_rule(model.fit(X, Y.map({"A": "ER +", "B": "age > 50"})), "rule.json")
    table = calls(run("predict rule.json train.csv").out)
    assert {f"{column} ER +", f"{column} age > 50"} <= {*table}


def test_a_model_in_the_registry_is_a_choice(run):
    class Mine(rs.KTSP):
        command = "mine"

    try:
        assert "Mine(k=3)" in run(f"fit {TRAIN} --model mine -k 3 --cv 2").out
    finally:
        del MODELS[Mine.registered_name]


def test_ctrl_c_ends_a_command_that_would_take_hours(run, tmp_path):
    rs.simulate(150, 6000, noise=0.5).save("large.h5ad")
    words = [sys.executable, "-m", "ranksig", "fit", tmp_path / "large.h5ad", "--repeats", "2000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as command:
        command.stdout.readline()  # the rule, after which cross-validation starts
        time.sleep(0.5)
        command.send_signal(signal.SIGINT)
        try:
            assert command.wait(timeout=60) == 130
        finally:
            command.kill()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"fit {TRAIN} -o ./samples.csv", "is also an input"),
        (f"search {TRAIN} -o train.csv", "is also an input"),
        (f"search {TRAIN} --checkpoint train.csv", "is also an input"),
        (f"search {TRAIN} --checkpoint a.csv -o a.csv", "is also another output"),
        ("predict samples.csv train.csv -o samples.csv", "is also an input"),
        (f"search {TRAIN} -o nowhere/subsets.csv", "there is no folder"),
        (f"search {TRAIN} -o subsets.xlsx", "ends in .csv"),
        (f"fit {TRAIN} -o .", "is a folder"),
        (f"fit {TRAIN} -o rule.pkl", "ends in .json"),
        (f"fit {TRAIN} --report report.pdf", "ends in .html"),
        (f"fit {TRAIN} --model knn -o rule.csv", "--out ends in .json,"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_read(run, line, message):
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    out, err = run(line, status=1)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv --labels samples.csv", "There is no file absent.csv"),
        ("fit train.csv", "--genes-in rows"),
        ("fit train.csv --genes-in rows", "Pass --labels FILE"),
        (f"fit {TRAIN} --groups donor", "'class', 'mouse'"),
        (f"fit {TRAIN} --model tsp -k 3", "does not take --k. That is for --model knn or ktsp"),
        (f"fit {TRAIN} --cv 99 -o rule.json", "Use --cv loo"),
        (f"fit {TRAIN} --cv study -o rule.json", "--batch"),
        (f"fit {TRAIN} --study class", "--studies plain"),
        (f"fit {TRAIN} --genes samples.csv", "too few of the table's genes"),
        (f"fit {TRAIN} --model svm", "'ktsp'"),
        ("predict train.csv train.csv", "This is not a rule"),
    ],
)
def test_errors_speak_of_options(run, line, message):
    out, err = run(line, status=1)
    assert message in err.splitlines()[-1]
    assert not out
    assert not Path("rule.json").exists()


def test_a_search_that_cannot_be_written_is_printed(run, monkeypatch):
    def search_while_the_folder_goes(*data, **options):
        os.rmdir("results")
        return rs.search_subsets(*data, **options)

    os.mkdir("results")
    monkeypatch.setattr(search, "search_subsets", search_while_the_folder_goes)
    out, err = run(f"search {TRAIN} --size 2 -o results/subsets.csv", status=1)
    assert "there is no folder" in err
    assert len(calls(out[out.index("size\t") :])) == 1024


def test_the_rule_is_saved_before_an_interrupted_cross_validation(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(fit, "cross_validate", interrupt)
    out = run(f"fit {TRAIN} -o rule.json", status=130).out
    assert out.strip() == rs.load_rule("rule.json").describe()


def test_golubs_own_files(run):
    files = reference_path("data/formats")
    run(
        f"fit {files}/all_aml_train.gct --labels {files}/all_aml_train.cls -k 9 --cv none -o r.json"
    )
    table = calls(
        run(f"predict r.json {files}/all_aml_test.gct --labels {files}/all_aml_test.cls").out
    )
    assert (table["call"] == table["true"]).mean() > 0.9


def test_a_note_that_is_also_a_warning_is_told_once(run):
    X[1:].T.to_csv("train.csv")
    assert run(f"fit {TRAIN} -k 1 --cv 2").err.count("Labels without a sample") == 1


@pytest.mark.parametrize(
    ("trained", "written"),
    [
        (Y, Y.str.lower()),
        ((Y == "A") * 1.0, (Y == "A") * 1),
        (Y == "A", Y.eq("A").map(str).str.upper()),
    ],
    ids=["case", "floats", "flags"],
)
def test_labels_match_calls_however_the_file_spells_them(run, trained, written):
    model = rs.KTSP(k=3).fit(X, trained)
    rs.save_rule(model, "rule.json")
    written.to_csv("spelt.csv")
    err = run("predict rule.json train.csv --labels spelt.csv").err
    assert f"match the labels ({model.score(X, trained):.1%})" in err
    assert "has no class" not in err


def test_outcomes_of_the_other_kind_are_refused_if_typed_and_else_ignored(run):
    cohort = rs.simulate_survival(60, 50)
    classes = rs.Study(cohort.X, np.resize(["a", "b"], 60))
    cohort.y.assign(kind=classes.y).to_csv("both.csv")
    cohort.X.to_csv("x.csv")
    for model, study, other, typed in [
        (rs.PairRisk(6), cohort, classes, "--label kind"),
        (rs.TSP(), classes, cohort, "--time time --event event"),
    ]:
        rs.save_rule(model.fit(study), "rule.json")
        out, err = run(f"predict rule.json x.csv --labels both.csv {typed}", status=1)
        assert not out and "To test it, pass" in err
        other.save("other.h5ad")
        assert run("predict rule.json other.h5ad").out == run("predict rule.json x.csv").out
