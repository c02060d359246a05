"""Every classifier on Ct values, distorted tables, constant samples and its training samples."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from reference import reference_path
from sklearn.base import clone

import ranksig as rs
from ranksig.core.distortion import DistortedTableError
from ranksig.core.model import NoCallError

VERSION_1 = Path(__file__).parent / "rules_v1"
EVERY_MODEL = pytest.mark.parametrize(
    "model",
    [
        rs.TSP(),
        rs.KTSP(k=3),
        rs.PairLogistic(genes_per_class=4, calibrate=False),
        rs.KNN(3),
        rs.KNN(scale="rank"),
        rs.SubsetKNN(2, n_subsets=3),
        rs.TunedThreshold(rs.KTSP(k=3), sensitivity=0.9, positive="B", cv=3),
    ],
    ids=str,
)


def cohort(seed=0, genes=120):
    "Log expression: genes at the same levels in every cohort, and eight that follow the class."
    y = pd.Series(["A"] * 18 + ["B"] * 12, [f"s{seed}_{at}" for at in range(30)])
    values = np.random.default_rng(99).uniform(5, 15, genes)
    values[:8] = np.repeat([6, 9, 12, 15], 2)
    values = values + np.random.default_rng(seed).normal(0, 0.6, (30, genes))
    values[:, :8] += np.outer(np.where(y == "A", 1, -1), [1, -1] * 4)
    return pd.DataFrame(values, y.index, [f"g{at}" for at in range(genes)]), y


def reloaded(model, folder, name="rule.json"):
    rs.save_rule(model, folder / name)
    return rs.load_rule(folder / name)


@EVERY_MODEL
def test_a_model_trained_on_ct_reads_ct_on_every_path(model, tmp_path):
    (X, y), (new, truth) = cohort(), cohort(1)
    model, ct = clone(model).fit(rs.Study(40 - X, y, units="Ct")), 40 - new
    expected = clone(model).fit(X, y).predict(new)
    assert (expected == truth).mean() > 0.9
    for rule in (model, reloaded(model, tmp_path)):
        for table in [ct, ct.to_numpy(), rs.Study(ct, units="Cq"), ct.iloc[:, ::-1]]:
            assert_equal(rule.predict(table), expected)
        for sample in [ct.iloc[-1], ct.iloc[-1].to_dict()]:
            assert_equal(rule.predict(sample), expected[-1:])
        assert_equal(rule.predict(ct[rule.genes_]), expected)
        assert rule.has_seen(40 - X).all()


@pytest.mark.parametrize("name", ["rule.json", "rule.csv"])
@pytest.mark.parametrize("trained_on_ct", [False, True])
def test_pair_rules_carry_between_ct_and_expression(trained_on_ct, name, tmp_path):
    (X, y), (new, truth) = cohort(), cohort(1)
    study = rs.Study(40 - X, y, units="Ct") if trained_on_ct else rs.Study(2**X, y, units="TPM")
    rule = reloaded(rs.KTSP(k=3).fit(study), tmp_path, name)
    ct = rs.Study(40 - new, units="Ct")
    for table in [ct, ct.X[rule.genes_], rs.Study(new, units="log2 TPM"), 2**new]:
        assert_equal(rule.predict(table), truth.to_numpy())
    assert_equal(rule.predict(ct.X.iloc[-1]), ["B"])
    check = rs.check_transfer(rule, 40 - new, units="Ct")
    assert check.calls["samples"].tolist() == [18, 12]


def test_a_rule_trained_on_ct_is_true_as_printed():
    X = pd.DataFrame({"a": [20, 21, 30, 31], "b": [25, 26, 25, 24]})
    model = rs.TSP().fit(rs.Study(X, pd.Series([*"xxyy"]), units="Ct"))
    assert "Ct(a) < Ct(b) then x" in model.describe()
    typed = rs.make_rule(next(line for line in model.describe().splitlines() if " then " in line))
    for rule in (model, typed, rs.make_rule("if a < b then x, else y", units="Ct")):
        assert (
            rule.predict(X).tolist() == rule.predict(rs.Study(X, units="Ct")).tolist() == [*"xxyy"]
        )
        assert rule.predict({"a": "Undetermined", "b": 38}).tolist() == ["y"]


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_version_1_rules_made_on_ct_keep_their_calls(path, tmp_path):
    X = pd.read_csv(VERSION_1 / "new_samples.tsv", sep="\t", index_col=0)
    calls = pd.read_csv(VERSION_1 / "their_calls.tsv", sep="\t", index_col=0)[path.name]
    content = json.loads(path.read_text("utf-8")) | {"checksum": None}
    for rule in (content, content.get("inner", content)):
        rule["training"]["units"] = "Ct"
    (tmp_path / "old.json").write_text(json.dumps(content))
    old = rs.load_rule(tmp_path / "old.json")
    for rule in (old, reloaded(old, tmp_path)):
        assert rule.predict(rs.Study(X, units="Ct"), no_call="none").tolist() == calls.tolist()
        assert rule.predict(X, no_call="none").tolist() == calls.tolist()


def test_the_reported_cases():
    rule = rs.load_rule(reference_path("cases/ct_values/rule.csv"))
    ct = pd.read_csv(reference_path("cases/ct_values/ct.csv"), index_col=0)
    assert rule.predict(rs.Study(ct, units="Ct")).tolist() == ["high", "low"]
    folder = reference_path("cases/centred_genes")
    rule = rs.load_rule(folder / "rule.json")
    assert len(rule.predict(pd.read_csv(folder / "plain.csv", index_col=0).T)) == 40
    with pytest.raises(DistortedTableError, match="z-scored"):
        rule.predict(pd.read_csv(folder / "zscores.csv", index_col=0).T)


@EVERY_MODEL
def test_inverted_and_z_scored_tables_are_refused_with_their_cause(model, tmp_path):
    (X, y), new = cohort(), cohort(1)[0]
    model = reloaded(clone(model).fit(X, y), tmp_path)
    z_scores = (new - new.mean()) / new.std()
    for table, cause in [
        (20 - new, "upside down"),
        (20 - new[:1], "upside"),
        (z_scores, "z-scored"),
    ]:
        with pytest.raises(DistortedTableError, match=cause):
            model.predict(table)
        check = rs.check_transfer(model, table)
        assert (check.verdict, cause in check.findings[0]) == ("fails", True)
    assert len(model.predict(20 - new, check=False)) == 30
    assert len(model.predict(pd.concat([new[:1], 20 - new[1:2]]))) == 2


def test_log_ratios_and_a_model_trained_on_z_scores_are_not_refused():
    (X, y), (new, truth) = cohort(), cohort(1)
    spreads = np.r_[np.ones(8), np.random.default_rng(0).lognormal(0, 0.5, 112)]
    ratios, z_scores = (lambda t: (t - X.mean()) * spreads), (lambda t: (t - t.mean()) / t.std())
    for scaled in (ratios, z_scores):
        model = rs.KTSP(k=3).fit(scaled(X), y)
        for rows in (truth.index, truth.index[truth == "B"], truth.index[:1]):
            assert_equal(model.predict(scaled(new).loc[rows]), truth[rows].to_numpy())
    assert len(rs.KTSP(k=3).fit(X, y).predict(ratios(new))) == 30


def test_held_out_folds_are_never_refused():
    (X, y), (new, truth) = cohort(), cohort(1)
    both, halves = pd.concat([X, 20 - new]), np.arange(60).reshape(2, 30)
    for model in (rs.KTSP(k=3), rs.KNN(3)):
        result = rs.cross_validate(model, both, pd.concat([y, truth]), cv=[halves, halves[::-1]])
        assert result.accuracy <= 0.6


@EVERY_MODEL
@pytest.mark.parametrize("value", [0, 7.5])
def test_a_constant_sample_gets_no_call(model, value):
    X, y = cohort()
    model, new = clone(model).fit(X, y), X[:3].copy()
    new.iloc[1] = value
    assert model.explain(new)["call"].isna().tolist() == [False, True, False]
    assert np.isnan(model.decision_function(new)).tolist() == [False, True, False]
    assert model.predict(new, no_call="none").tolist() == ["A", "none", "A"]
    with pytest.raises(NoCallError, match="s0_1: all their values are equal"):
        model.predict(new)


def test_a_tie_of_the_rule_s_two_genes_is_no_constant_sample():
    rule = rs.make_rule("if a >= b then x, else y")
    samples = [
        {"a": 0, "b": 0, "c": 9},
        {"a": 5, "b": 5},
        {"a": 5, "b": 5, "c": 5},
        {"a": 0, "b": 0},
    ]
    assert [rule.predict(each, no_call="-")[0] for each in samples] == [*"xx--"]


@EVERY_MODEL
def test_score_matches_labels_by_name(model):
    X, y = cohort()
    model = clone(model).fit(X, y)
    expected = (model.predict(X) == y).mean()
    with pytest.warns(UserWarning, match="order"):
        assert model.score(X, y[::-1]) == model.score(rs.Study(X, y)) == expected


@pytest.mark.parametrize(
    ("model", "changes", "classes"),
    [
        (rs.KTSP(k=3), {"multiclass": "one-vs-rest", "k": 1}, 3),
        (rs.KTSP(k=3), {"threshold": 3, "positive": "B"}, 2),
        (rs.KTSP(k=3, threshold=1, positive="B"), {"k": 5, "positive": "A"}, 2),
        (rs.PairLogistic(genes_per_class=4), {"calibrate": False, "genes_per_class": 2}, 3),
        (rs.KNN(3), {"k": 9, "scale": "rank"}, 3),
        (rs.SubsetKNN(2), {"scale": "log", "n_subsets": 1, "size": 3}, 2),
        (
            rs.TunedThreshold(rs.KNN(5), sensitivity=0.9, positive="B", cv=3),
            {"positive": "A", "model__k": 1},
            2,
        ),
    ],
    ids=str,
)
def test_set_params_after_fit_changes_nothing_until_the_next_fit(model, changes, classes, tmp_path):
    study = rs.simulate(36, 20, n_classes=classes, n_pairs=3, noise=0.5)
    model = clone(model).fit(study)
    scores, words = model.decision_function(study), model.describe()
    model.set_params(**changes)
    for rule in (model, reloaded(model, tmp_path)):
        assert_equal(rule.decision_function(study), scores)
        assert rule.describe() == words
    model.fit(study)
    assert model.describe() != words or not np.array_equal(model.decision_function(study), scores)


@EVERY_MODEL
def test_a_saved_model_knows_its_training_samples_groups_and_batches(model, tmp_path):
    (X, y), new = cohort(), cohort(1)[0]
    groups, batch = np.arange(30) // 2 + 700, np.array(["north", "south"] * 15)
    model = reloaded(clone(model).fit(X, y, groups, batch), tmp_path)
    mixed = pd.concat([X[:5], new[:5]]).reset_index(drop=True).iloc[:, ::-1]
    assert model.has_seen(3 * 2**mixed).tolist() == [True] * 5 + [False] * 5
    assert_equal(model.training_design(X[::-1]), (groups[::-1] - 700, batch[::-1]))
    assert model.training_design(mixed) == (None, None)


def test_what_cannot_be_known_about_a_sample_is_not_claimed():
    (X, y), new = cohort(), cohort(1)[0]
    one, many = rs.TSP().fit(X, y), rs.KTSP(k=20).fit(X, y)
    assert one.has_seen(pd.concat([X, new])[one.genes_]).isna().all()
    assert many.has_seen(pd.concat([X, new])[many.genes_]).tolist() == [True] * 30 + [False] * 30
    assert many.has_seen(X * np.arange(1, 121)).isna().all()  # the same names, normalised again
    assert rs.load_rule(VERSION_1 / "ktsp.json").has_seen(X).isna().all()


def test_a_pair_rule_file_holds_no_sample_names_or_patients(tmp_path):
    X, y = cohort()
    rs.save_rule(rs.KTSP(k=3).fit(X, y, "patient_" + y.index), tmp_path / "rule.json")
    assert "s0_" not in (tmp_path / "rule.json").read_text("utf-8")


@pytest.mark.parametrize("units", [None, "TPM", "log2 intensity"])
def test_a_typed_rule_refuses_undeclared_ct_values(units):
    rule = rs.make_rule([("a", "b")], then="high", otherwise="low", units=units)
    plate = pd.DataFrame(
        {"a": [21.2, 33.0], "b": [30.4, 24.5], "age": [61, 70], "c": 25.1, "id": "x"}
    )
    for cycles in plate, {"a": 21.2, "b": 30.4}:
        for method in rule.predict, rule.explain, rule.decision_function:
            with pytest.raises(DistortedTableError, match='units="Ct"'):
                method(cycles)
    numbers = plate[["a", "b"]]
    assert rule.predict(rs.Study(numbers, units="Ct")).tolist() == ["high", "low"]
    assert rule.predict(rs.Study(numbers, units="expression")).tolist() == ["low", "high"]
    assert rule.predict(numbers, check=False).tolist() == ["low", "high"]
    assert rule.predict(numbers.assign(d=0.3, e=812.5)).tolist() == ["low", "high"]


def test_a_model_trained_on_undeclared_ct_values_takes_more_of_them():
    X, y = cohort()
    assert rs.KTSP(k=3).fit(35 - X, y).score(35 - X, y) > 0.9
