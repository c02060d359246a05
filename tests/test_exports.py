"""An exported rule gives the results of `predict`, in real R and in a real spreadsheet."""

import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from export_engines import r_frame, run_in_libreoffice, run_in_r

import ranksig as rs
from ranksig.core.table import as_table

GENES = ["SEPT2", "=cmd|'/c calc'!A1", 'a"b\\', "two\nlines", "λ-β 😀", "007", "1E5", "{{ 1 }}"]
CLASSES = ['=1+1"', "back\\slash\n');stop('", "MARCH1", "é {} %s"]


def training(classes, genes=16, labels="dcba"):
    rng = np.random.default_rng(classes)
    codes = np.arange(48) % classes
    values = rng.integers(1, 5, (48, genes)) + rng.integers(3, size=(classes, genes))[codes] + 0.5
    X = pd.DataFrame(values, columns=[f"g{number}" for number in range(genes)])
    return X, np.array([*labels])[codes]


def fitted(model, classes=2):
    return model.fit(*training(classes))


def with_awkward_names():
    X, y = training(4, len(GENES), CLASSES)
    return rs.KTSP(k=2, multiclass="hierarchy").fit(X.set_axis(GENES, axis=1), y)


def on_ct_values():
    X, y = training(2)
    return rs.KTSP(k=3).fit(rs.Study(35 - X, y, units="Ct"))


def on_an_array():
    X, y = training(2)
    return rs.KTSP(k=3).fit(X.to_numpy(), y == "c")


def tuned(model):
    return fitted(rs.TunedThreshold(model, sensitivity=0.9, positive="c", cv=3))


def careful(model, classes=2):
    X, y = training(classes)
    return rs.RejectOption(model, max_error=0.06, unclassified='"unsure"', cv=3).fit(X, y)


def with_threshold(model, threshold):
    model.threshold_ = threshold  # so that the samples fall on both sides of it
    return model


def weighted():
    """Weights in tenths, so that scores often tie."""
    rng = np.random.default_rng(0)
    rows = [("(intercept)", None, label, 0.1, None) for label in "cab"]
    rows += [
        (a, b, c, *rng.integers(-1, 3, 2) / 10) for a, b in [*TYPED, ("d", "e")] for c in "cab"
    ]
    table = pd.DataFrame(rows, columns=["gene_a", "gene_b", "class", "weight", "weight_otherwise"])
    return rs.make_weighted_rule(table, max_missing=0.75)


LOG_ODDS = {"gene_a": ["(intercept)", "a", "c"], "gene_b": [None, "b", "d"], "weight": [-1, 1, -2]}
TYPED = [("a", "b"), ("c", "d"), ("e", "a")]
MODELS = {
    "TSP": lambda: fitted(rs.TSP()),
    "TSP, all tied pairs": lambda: rs.TSP(select="vote").fit(*(p[:6] for p in training(2, 8))),
    "even k": lambda: fitted(rs.KTSP(k=4)),
    "strict": lambda: fitted(rs.KTSP(k=4, equal="strict", no_call="larger")),
    "threshold": lambda: fitted(rs.KTSP(k=3, threshold=1, positive="c", no_call="repeat")),
    "one-vs-one": lambda: fitted(rs.KTSP(k=2), 4),
    "one-vs-rest": lambda: fitted(rs.KTSP(k=2, multiclass="one-vs-rest"), 3),
    "awkward names": with_awkward_names,
    "logistic": lambda: fitted(rs.PairLogistic(genes_per_class=3)),
    "logistic, 3 classes": lambda: fitted(rs.PairLogistic(genes_per_class=4), 3),
    "gene budget": lambda: fitted(rs.PairLogistic(max_genes=6), 4),
    "tuned vote": lambda: tuned(rs.KTSP(k=5)),
    "tuned twice": lambda: tuned(rs.KTSP(k=5, threshold=2, positive="d")),
    "tuned logistic": lambda: tuned(rs.PairLogistic(max_genes=5, calibrate=False)),
    "unsure vote": lambda: with_threshold(careful(rs.KTSP(k=3)), 0.3333333),
    "unsure league": lambda: with_threshold(careful(rs.KTSP(k=1), 3), 1.0),
    "unsure logistic": lambda: with_threshold(careful(rs.PairLogistic(max_genes=4), 3), 0.6),
    "unsure and tuned": lambda: careful(
        rs.TunedThreshold(rs.PairLogistic(max_genes=4), specificity=0.9, positive="c", cv=2)
    ),
    "weighted": weighted,
    "log odds": lambda: rs.make_weighted_rule(LOG_ODDS, then="x", otherwise="y"),
    "risk": lambda: rs.PairRisk(max_genes=6).fit(rs.simulate_survival(60, 50)),
    "Ct": on_ct_values,
    "typed for Ct": lambda: rs.make_rule(TYPED, then=1, otherwise=0, units="Ct"),
    "array": on_an_array,
}


@cache
def model_of(name):
    return MODELS[name]()


def samples_for(name, count, ct=False):
    """Samples with many ties and missing values, after four that have no call or nearly none."""
    model, rng = model_of(name), np.random.default_rng(count)
    values = rng.choice([0.0, 21.5, 30.0, 30.25], (count, len(model.genes_)))
    values[rng.random(values.shape) < rng.choice([0, 0.1, 0.3], (count, 1))] = np.nan
    values[:4] = [[0], [30], [np.nan], [21.5]]
    values[3, -1] = 30
    X = pd.DataFrame(values, columns=model.genes_)
    if ct:
        X = X.astype(object).mask(X == 0, "Undetermined")
    return X


def whole_table(model, X):
    return X if model.named_ else X.reindex(columns=range(model.n_features_in_))


def assert_same_results(model, X, units, found):
    """`found` has the headings of `explain`, and may lack some or have more."""
    X = whole_table(model, X).copy()
    X.attrs["units"] = units
    # Six random genes or more may look upside down, for which a Table is not checked.
    expected = model.explain(X if len(model.genes_) < 6 else as_table(X))
    called = (expected["status"] != "no call").to_numpy()
    assert 0 < called.sum() < len(X)
    assert found["status"].tolist() == expected["status"].tolist()
    if "atypical" in expected:
        complete = called & X[model.genes_].notna().all(axis=1).to_numpy()
        words = expected.pop("atypical").astype(object).map({True: "yes", False: "no"})
        words = words.where(complete).fillna("cannot tell")
        assert found["atypical"][called].tolist() == words[called].tolist()
    for heading in expected.columns.intersection(found.columns):
        ours, theirs = (each[heading].to_numpy()[called] for each in (expected, found))
        if expected[heading].dtype.kind in "if" and heading != "call":
            np.testing.assert_allclose(theirs.astype(float), ours, atol=1e-8, err_msg=heading)
        else:
            assert theirs.tolist() == [*map(str, ours)], heading
    if getattr(model, "no_call", None) is not None:
        assert found["call"].tolist() == [*map(str, model.predict(X, check=False))]
    else:
        assert set(found.iloc[~called, 0]) <= {None, "no call"}


@pytest.mark.parametrize("name", MODELS)
def test_a_recipe_follows_its_model(name):
    model = model_of(name)
    table = as_table(whole_table(model, samples_for(name, 2000)), "expression")
    recipe, expected = model.recipe(), model.call_table(table)
    results, called = recipe.run(model.gene_table(table).values), expected["status"] != "no call"
    assert (results["no_call"][:, 0] == 0).tolist() == called.tolist()
    for column, heading in recipe.shown.items():
        if heading in ("call", "status"):
            assert results[column][called, 0].tolist() == [*map(str, expected[heading][called])]


CASES = [(name, units) for name in MODELS for units in ("expression", "Ct")]

GOLUB_CALLS = {
    "one sample": "predict_rule(unlist(x[30, ]))",
    "a list": "predict_rule(as.list(x[30, ]))",
    "genes in rows": "predict_rule(t(as.matrix(x)))",
    "a frame with genes in rows": "predict_rule(as.data.frame(t(as.matrix(x))))",
    "a gene absent": "predict_rule(x[-1])",
    "upside down": "predict_rule(-x)",
    "upside down, unchecked": "predict_rule(-x, check = FALSE)",
    "z-scores": "predict_rule(scale(x))",
    "no genes": "predict_rule(c(a = 1))",
    "text": "predict_rule(replace(x, 2, 'Undetermined'))",
    "infinite": "predict_rule(replace(x, 2, -Inf))",
    "twice": "predict_rule(cbind(x, x[1]))",
}


@cache
def golub():
    study = rs.datasets.load("golub")
    model = rs.KTSP(k=5).fit(study)
    return model, study.X[model.genes_]


@pytest.fixture(scope="module")
def in_r(tmp_path_factory):
    cases = {}
    for name, units in CASES:
        X = whole_table(model_of(name), samples_for(name, 40, ct=units == "Ct"))
        ct = str(units == "Ct").upper()
        code = f"predict_rule({r_frame(X)}, ct = {ct}, details = TRUE, check = FALSE)"
        cases[name, units] = model_of(name), code
    model, X = golub()
    cases |= {name: (model, f"{{x <- {r_frame(X)}; {code}}}") for name, code in GOLUB_CALLS.items()}
    renamed = rs.make_rule([("HLA-A", "1000_at"), ("ENSG01.4", "b")], then="x", otherwise="y")
    values = "data.frame(`HLA-A` = 1, `1000_at` = 2, ENSG01.7 = 1, b = 2)"
    cases["renamed"] = renamed, f"predict_rule({values})"
    by_number = rs.make_rule([("1", "2")], then="x", otherwise="y")
    cases["row numbers"] = by_number, "predict_rule(data.frame(id = c(7, 8), s1 = c(3, 4)))"
    mixed = "data.frame(s1 = c(20.000000002, 20.000000001), s2 = c('30', 'No Ct'), row.names = 2:1)"
    cases["Ct in rows"] = by_number, f"predict_rule({mixed}, ct = TRUE)"
    cases["other genes"] = renamed, "predict_rule(c(`HLA-A` = 0, `1000_at` = 0, other = 3))"
    for name, X in [("Ct by default", 35 - training(2)[0]), ("not Ct", 100 * training(2)[0])]:
        cases[name] = model_of("Ct"), f"predict_rule({r_frame(X)})"
    return run_in_r(cases, tmp_path_factory.mktemp("r"))


@pytest.mark.parametrize(("name", "units"), CASES)
def test_r_gives_the_results_of_predict(in_r, name, units):
    found = in_r[name, units]
    assert "error" not in found, found["error"][0]
    assert_same_results(model_of(name), samples_for(name, 40, ct=units == "Ct"), units, found)


def test_r_takes_tables_as_r_users_have_them(in_r):
    model, X = golub()
    for case, same_as in [
        ("one sample", X.iloc[29]),
        ("a list", X.iloc[29]),
        ("genes in rows", X),
        ("a frame with genes in rows", X),
        ("a gene absent", X.iloc[:, 1:]),
        ("upside down, unchecked", -X),
    ]:
        assert in_r[case]["call"].tolist() == model.predict(same_as, check=False).tolist(), case
    assert in_r["renamed"].iloc[0].tolist() == ["y", "decided", 0, 2]
    assert in_r["Ct in rows"]["votes for x"].tolist() == [1, 0]
    assert in_r["other genes"]["status"].tolist() == ["undecided"]
    for case in ["Ct by default", "not Ct"]:
        assert in_r[case]["call"].tolist() == model_of("Ct").predict(35 - training(2)[0]).tolist()


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("upside down", "upside down"),
        ("z-scores", "z-scored"),
        ("no genes", "none of the rule's genes"),
        ("row numbers", "none of the rule's genes"),
        ("text", "pass ct = TRUE"),
        ("infinite", "infinite"),
        ("twice", "more than once"),
    ],
)
def test_r_refuses_what_predict_refuses(in_r, case, message):
    assert message in in_r[case]["error"][0]


def sheet_units(name):
    return "Ct" if name in ("even k", "Ct", "typed for Ct", "gene budget") else "expression"


def sheet_samples(name):
    return samples_for(name, 11, ct=sheet_units(name) == "Ct").drop(index=2)


@pytest.fixture(scope="module")
def in_sheets(tmp_path_factory):
    pytest.importorskip("openpyxl")
    cases = {name: (model_of(name), sheet_samples(name), sheet_units(name)) for name in MODELS}
    slips = [[2, 1], ["1,5 ", 1], ["Undetermined", 1], [None, None], [" NA", 1], ["#N/A", 1]]
    cases["slips"] = model_of("TSP"), pd.DataFrame(slips), "expression"
    cases["units not chosen"] = model_of("TSP"), pd.DataFrame([[2, 1]]), None
    values = pd.DataFrame([range(20, 26), range(200, 206)])
    cases["Ct by default"] = model_of("Ct"), values, None
    return run_in_libreoffice(cases, tmp_path_factory.mktemp("sheets"))


@pytest.mark.parametrize("name", MODELS)
def test_a_workbook_gives_the_results_of_predict(in_sheets, name):
    assert_same_results(model_of(name), sheet_samples(name), sheet_units(name), in_sheets[name])


def test_a_workbook_gives_no_result_for_a_slip(in_sheets):
    found = in_sheets["slips"]
    assert found["call"].tolist() == ["d", None, None, None, "no call", None]
    assert found["to do"].str[:7].fillna("").tolist() == [
        *("", "Correct", "Correct", "Type th", "", "Correct")
    ]
    [unchosen] = in_sheets["units not chosen"].to_dict("records")
    assert unchosen["call"] is None and "Choose Ct or expression" in unchosen["to do"]
    model, found = model_of("Ct"), in_sheets["Ct by default"]
    assert found["call"][0] == model.predict(dict(zip(model.genes_, range(20, 26), strict=True)))[0]
    assert found["call"][1] is None and "too high for Ct" in found["to do"][1]


def test_names_are_text_in_a_workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    from openpyxl.utils.escape import unescape

    names = [*GENES, "bell\a\r", "#N/A"]
    model = rs.make_rule(zip(names[::2], names[1::2], strict=True), then="=A1", otherwise="+B2")
    rs.export_rule(model, path := tmp_path / "rule.xlsx")
    front = openpyxl.load_workbook(path)["Sample"]
    assert [unescape(front.cell(8 + at, 1).value) for at in range(len(names))] == names
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row]
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert not [each for each in formulas if "cmd" in each or each == "=A1" or "SEPT2" in each]


@pytest.mark.parametrize("file", ["rule.R", "rule.xlsx"])
def test_other_models_are_refused_and_leave_no_file(file, tmp_path):
    from sklearn.linear_model import LogisticRegression

    for model in [fitted(rs.KNN(3)), tuned(rs.KNN(3)), tuned(LogisticRegression())]:
        with pytest.raises(ValueError, match=r"cannot be exported|holds a ranksig model"):
            rs.export_rule(model, tmp_path / file)
    assert list(tmp_path.iterdir()) == []


def test_a_workbook_names_the_extra_that_it_needs(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match=r"ranksig\[excel\]"):
        rs.export_rule(model_of("TSP"), tmp_path / "rule.xlsx")
