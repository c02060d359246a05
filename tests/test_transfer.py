"""The transfer check: hand cases, and real transfers between studies."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from reference import reference_path, reference_set

import ranksig as rs

RULE = "\n".join(f"if a{i} > b{i} then x, else y" for i in range(5))


def cohort(first=12, second=8):
    "Every pair of RULE votes x in the `first` samples, and y in the others."
    a = np.repeat([3.0, 1.0], [first, second])
    return pd.DataFrame({f"{end}{i}": a if end == "a" else 2.0 for i in range(5) for end in "ab"})


def test_each_pair_gets_its_state_and_shares():
    X = cohort().drop(columns="a0").assign(a1=9, a2=2)
    check = rs.check_transfer(rs.make_rule(RULE), X)
    assert check.pairs["state"].tolist() == ["missing", "stuck", "tied", "ok", "ok"]
    shares = check.pairs[["greater", "equal", "missing"]].T
    assert_allclose(shares, [[0, 1, 0, 0.6, 0.6], [0, 0, 1, 0, 0], [1, 0, 0, 0, 0]])
    assert_allclose(check.agreement.here, (12 + 8 * 2 / 3) / 20)
    assert (check.verdict, check.missing) == ("fails", ["a0"])
    assert check.calls["samples"].tolist() == [12, 8]


@pytest.mark.parametrize(
    ("X", "verdict", "reason"),
    [
        (cohort(), "passes", "no sign of trouble"),
        (cohort().assign(a0=9), "passes", "stuck"),
        (cohort(20, 0), "doubtful", "Every call is x"),
        (cohort().assign(a0=np.nan), "doubtful", "lacks 1 of the rule's 10 genes: a0"),
        (cohort().drop(columns=["a0", "a1", "a2"]), "fails", "no call for 20 of 20"),
        (cohort().add_prefix("hs_"), "fails", "Its columns are called hs_a0"),
        (cohort().assign(a0=9, a1=9, a2=0, a3=0), "fails", "4 stuck"),
        (cohort().iloc[0], "cannot tell", "takes 10 samples"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_verdicts(X, verdict, reason):
    check = rs.check_transfer(rs.make_rule(RULE), X)
    assert check.verdict == verdict
    assert reason in " ".join(repr(check).split())
    assert repr(check).split("\n\n")[-1].startswith(f"Verdict: {verdict}.")


def test_a_tuned_threshold_is_checked_through_its_pairs():
    y = np.repeat(["x", "y"], [12, 8])
    model = rs.TunedThreshold(rs.KTSP(k=5), sensitivity=0.9, positive="y", cv=2).fit(cohort(), y)
    check = rs.check_transfer(model, cohort().assign(a0=2))
    assert (check.verdict, (check.pairs["state"] == "tied").sum()) == ("passes", 1)


def test_unclassified_samples_are_counted_apart_and_are_no_sign_of_trouble():
    study = rs.simulate(400, 50, n_pairs=9, noise=0.6)
    careful = rs.RejectOption(rs.KTSP(k=9)).fit(study.X[::2], study.y[::2])
    new = study.X[1::2]
    calls, check = pd.Series(careful.predict(new)), rs.check_transfer(careful, new)
    assert calls.nunique() == 3
    assert check.calls["samples"].to_dict() == calls.value_counts().to_dict()
    assert check.findings == rs.check_transfer(careful.model_, new).findings
    unsure = rs.check_transfer(careful, new[(calls == "unclassified").to_numpy()])
    assert any("not sure enough" in finding for finding in unsure.findings)


def test_one_pair_cannot_pass():
    assert rs.check_transfer(rs.make_rule(RULE.splitlines()[0]), cohort()).verdict == "cannot tell"


@pytest.mark.parametrize(
    ("trained", "new", "flagged"),
    [
        ("counts", "TPM", True),
        ("log2 FPKM", "raw counts", True),
        ("log2 intensity", "counts", True),
        ("TPM", "log2(TPM+1)", False),
        ("TPM", "fpkm", False),
        ("counts", "logCPM", False),
        ("intensity", "Log2 intensity", False),
        ("TPM", None, False),
    ],
)
def test_units_travel_from_a_study_through_a_file(trained, new, flagged, tmp_path):
    X, y = cohort(), np.repeat(["x", "y"], [12, 8])
    rs.save_rule(rs.KTSP(k=5).fit(rs.Study(X, units=trained).X, y), tmp_path / "rule.json")
    check = rs.check_transfer(rs.load_rule(tmp_path / "rule.json"), rs.Study(X, units=new))
    assert check.verdict == ("doubtful" if flagged else "passes")


@pytest.mark.parametrize(
    "model",
    [
        rs.KTSP(k=3, multiclass="hierarchy"),
        rs.KTSP(k=3),
        rs.PairLogistic(genes_per_class=8, calibrate=False),
        rs.SubsetKNN(3),
    ],
    ids=str,
)
def test_many_classes_pass_on_their_own_kind_and_not_on_other_genes(model):
    study = rs.simulate(120, 60, n_classes=3, n_pairs=15)
    model, new = model.fit(study.X[::2], study.y[::2]), study.X[1::2]
    assert rs.check_transfer(model, new).verdict == "passes"
    other = new + np.random.default_rng(0).normal(0, 5, 60)
    assert rs.check_transfer(model, other).verdict in ("doubtful", "fails")


def test_what_a_neighbour_model_refuses_is_a_verdict_and_a_bad_table_an_error():
    study = rs.simulate(40, 60)
    model = rs.KNN().fit(study.X, study.y)
    for X, reason in [(study.X * 1e4, "another scale"), (study.X.iloc[:, 1:], "lacks 1 of")]:
        check = rs.check_transfer(model, X)
        assert (check.verdict, reason in check.findings[0]) == ("fails", True)
    with pytest.raises(ValueError, match="transposed"):
        rs.check_transfer(model, study.X.T)


def test_names_stay_text_in_html():
    rule = rs.make_rule([("<script>", "b")], then="<b>", otherwise="y")
    page = rs.check_transfer(rule, {"b": 1})._repr_html_()
    assert "<script>" not in page
    assert "<b>" not in page


def published(name, classes):
    X, y, _ = reference_set(name)
    if "leukemia" in name:  # two platforms, which meet through their symbols
        chip = "hu6800" if name == "tan_leukemia" else "hgu95av2"
        X = rs.Study(X).annotate(reference_path(f"data/annotation/{chip}.tsv")).collapse().X
    y = y.map(classes).dropna()
    return X.loc[y.index], y


CLASSES = {"ALL": "ALL", "AML": "AML", "ADEN": "AD", "LU_A": "AD", "SQUA": "SQ", "LU_S": "SQ"}


@pytest.mark.parametrize(
    ("train", "test", "verdicts"),
    [
        ("tan_leukemia", "tan_leukemia2", {"passes"}),
        ("tan_leukemia2", "tan_leukemia", {"doubtful", "fails"}),  # the one that loses accuracy
        ("bhattacharjee_102x12600", "tan_cancers", {"passes"}),
        ("tan_cancers", "bhattacharjee_102x12600", {"passes"}),
    ],
)
def test_real_transfers_pass_where_they_are_accurate(train, test, verdicts):
    (X, y), (new, truth) = published(train, CLASSES), published(test, CLASSES)
    model = rs.KTSP(k=9, genes=X.columns.intersection(new.columns)).fit(X, y)
    balanced = (model.predict(new) == truth).groupby(truth).mean().mean()
    assert rs.check_transfer(model, new).verdict in verdicts
    assert (balanced > 0.9) == (verdicts == {"passes"})


def test_a_lung_rule_fails_on_prostate():
    X, y = published("bhattacharjee_102x12600", CLASSES)
    prostate = reference_set("tan_prostate1")[0]
    assert rs.check_transfer(rs.KTSP(k=9).fit(X, y), prostate).verdict == "fails"
