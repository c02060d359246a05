"""Default cross-validation is not misled by luck, replicates or batches."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import auc, balanced_accuracy_score
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import ranksig as rs

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import interval_coverage

STUDY = rs.simulate(40, 30, noise=0.5)


def test_default_intervals_and_p_values_hold_their_level():
    cells = interval_coverage.simulate(["TSP"], ["20 + 20"], studies=40, first_seed=2)
    rates = pd.DataFrame({key[2]: interval_coverage.rates(runs) for key, runs in cells.items()})
    coverage = rates.loc[["accuracy", "balanced accuracy", "AUC"]]
    assert coverage.mean(axis=None) >= 0.9
    assert coverage.min(axis=None) >= 0.8
    assert rates.loc["p < 0.05"].mean() <= 0.07
    assert binomtest(round(40 * rates.loc["above chance", 0]), 40, 0.07, "greater").pvalue > 0.05
    assert rates.loc["above chance", 1] > 0.25  # an interval from 0 to 1 would cover too


@pytest.mark.parametrize("cv", ["loo", LeaveOneOut(), 40, 20, 2, "study", np.arange(40) % 5])
def test_schemes_that_cannot_support_an_interval_give_none(cv):
    comparison = rs.compare(
        [rs.TSP(), rs.KNN()], STUDY, baselines=[], cv=cv, batch=np.arange(40) % 5
    )
    result = comparison["TSP()"]
    for table in result.summary, result.by_class, result.predictive_values(0.1), comparison.table:
        assert table[["low", "high"]].isna().all(axis=None)
    assert result.summary["estimate"].notna().all()
    assert comparison.against("TSP()")["p_value"].isna().all()
    assert "95% CI" not in f"{result.tables()['summary']}{comparison}"


def test_one_model_on_one_test_set_gets_the_textbook_interval_and_test():
    test = np.arange(40) % 2 == 0
    comparison = rs.compare([rs.TSP(), rs.KNN()], STUDY, baselines=[], cv=(~test, test))
    pair, knn = (comparison[name].predictions["correct"] for name in comparison)
    wilson = binomtest(pair.sum(), 20).proportion_ci(method="wilson")
    assert_allclose(comparison["TSP()"].overall[["low", "high"]], wilson)
    mcnemar = binomtest((knn & ~pair).sum(), (knn != pair).sum()).pvalue
    assert_allclose(comparison.against("TSP()")["p_value"], mcnemar)
    by_study = rs.cross_validate(rs.TSP(), STUDY, cv="study", batch=test).by_study
    assert_allclose(by_study.loc[True, ["low", "high"]], wilson)


def test_compare_finds_a_real_difference():
    planted = rs.simulate(60, 200, n_pairs=1)
    [row] = rs.compare({"pair": rs.TSP()}, planted, baselines=["k-NN"]).against("k-NN").itertuples()
    assert row.difference > 0 and row.p_value < 0.01


def test_a_comparison_says_which_model_a_finding_is_about():
    X = STUDY.X.copy()
    X.iloc[0, X.columns.isin(np.ravel(STUDY.pairs))] = np.nan
    models = {"pair": rs.TSP(genes=np.ravel(STUDY.pairs)), "guess": DummyClassifier()}
    printed = " ".join(repr(rs.compare(models, X, STUDY.y, baselines=[], cv=4)).split())
    assert f"pair: No call, which counts as wrong, for {X.index[0]}." in printed


def test_baselines_that_are_fitted_together_equal_each_alone():
    comparison = rs.compare([], STUDY, cv=3)
    for name in comparison:
        alone = rs.cross_validate(comparison[name].model, STUDY, cv=3)
        assert_equal(comparison[name].scores.to_numpy(), alone.scores.to_numpy())


class Slow(DummyClassifier):
    slow_to_fit = True


def test_the_default_folds_follow_the_size_of_the_study_and_the_cost_of_the_model():
    def shape(model, size, **options):
        result = rs.cross_validate(model, rs.simulate(size, 4, n_pairs=0), **options)
        return np.bincount(result.folds.repeats).tolist()

    assert shape(DummyClassifier(), 40) == [5] * 5
    assert shape(DummyClassifier(), 250) == [5] * 2
    assert shape(DummyClassifier(), 40, groups=np.arange(40) % 3) == [3] * 5
    assert shape(DummyClassifier(), 40, cv=5) == shape(make_pipeline(Slow()), 40) == [5]
    assert shape(Slow(), 40, repeats=2) == [5] * 2
    comparison = rs.compare([Slow(), rs.TSP()], STUDY, baselines=[], random_state=None)
    slow, quick = comparison.results.values()
    assert_equal(slow.folds.splits, quick.folds.splits[:5])
    assert_allclose(comparison.against("TSP()")["difference"], slow.accuracy - quick.accuracy)


def triplicates(seed, kind):
    "Twenty patients of noise, three samples each, which only `kind` reveals."
    rng, patient = np.random.default_rng(seed), np.arange(60) // 3
    values = rng.normal(size=(20, 300))[patient]
    values += rng.normal(0, 0.05 if kind == "values" else 1, values.shape)
    names = [f"s{at}" for at in (patient if kind == "names" else range(60))]
    X = pd.DataFrame(values, names).add_prefix("g")
    y = pd.Series(np.where(patient % 2, "A", "B"), names)
    if kind == "sheet":
        return (rs.Study(X, y, pd.DataFrame({"patient": patient}, names)),)
    return X, y


@pytest.mark.parametrize("cv", ["auto", "loo", PredefinedSplit(np.arange(60) % 10)])
@pytest.mark.parametrize("kind", ["values", "names", "sheet"])
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_replicates_do_not_leak(kind, cv):
    results = [rs.cross_validate(rs.KNN(), *triplicates(seed, kind), cv=cv) for seed in range(3)]
    assert np.mean([result.accuracy for result in results]) < 0.7
    result = results[0]
    assert all({*train // 3}.isdisjoint(test // 3) for train, test in result.folds.splits)
    assert result.grouped_by and result.grouped_by in result.findings
    assert result.grouped_by in result.methods
    assert rs.cross_validate(rs.KNN(), *triplicates(0, kind), groups=False).accuracy > 0.95


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_folds_that_split_declared_groups_are_refused():
    with pytest.raises(ValueError, match="both sides"):
        rs.cross_validate(rs.TSP(), STUDY, groups=np.arange(40) % 20, cv=KFold(5))


def laboratories(sizes, seed=0, signal=0):
    "Noise with a batch effect. `sizes` has each batch's samples of each class."
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    batch, y = np.divmod(np.repeat(np.arange(sizes.size), sizes.ravel()), sizes.shape[1])
    X = rng.normal(size=(len(y), 100)) + rng.normal(size=(len(sizes), 100))[batch]
    X[:, :10] += signal * y[:, None]
    return {"X": X, "y": y, "batch": batch}


def test_a_batch_effect_is_not_taken_for_signal():
    studies = [laboratories([[45, 5], [5, 45]], seed) for seed in range(10)]
    models = {"guess": DummyClassifier(), "SVM": SVC(kernel="linear")}
    comparisons = [rs.compare(models, **study, baselines=[]) for study in studies]
    table = pd.DataFrame([comparison.table.loc["SVM"] for comparison in comparisons])
    assert table["accuracy"].mean() > 0.75
    assert_allclose(table[["balanced_accuracy", "auc"]].mean(), 0.5, atol=0.1)
    assert sum(each.against("guess")["p_value"].item() < 0.05 for each in comparisons) <= 1
    result = comparisons[0]["SVM"]
    assert_allclose(result.majority, 0.9)
    assert result.tables()["summary"].index[0] == "balanced accuracy within batches"
    assert any("batch effect" in finding for finding in result.findings)
    assert rs.cross_validate(models["SVM"], **studies[0] | {"batch": False}).auc > 0.75


def test_signal_is_found_within_batches():
    study = laboratories([[32, 8], [8, 32]], signal=2)
    comparison = rs.compare({"guess": DummyClassifier(), "SVM": SVC()}, **study, baselines=[])
    assert comparison["SVM"].summary.loc["AUC", "low"] > 0.6
    assert comparison.against("guess")["p_value"].item() < 0.05


class KnowsTheBatch(DummyClassifier):
    "Calls the class whose code is in the first column."

    def predict(self, X):
        return X[:, 0].astype(int)


@pytest.mark.parametrize("seed", range(10))
def test_a_model_that_sees_only_the_batch_scores_chance(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(3, 12, (4, 3)) * (rng.random((4, 3)) < 0.7)
    sizes[0] += 3
    study = laboratories(sizes)
    study["X"][:, 0] = sizes.argmax(axis=1)[study["batch"]]
    result = rs.cross_validate(KnowsTheBatch(), **study, cv=5)
    assert_allclose(result.balanced_accuracy, result.overall["chance"])
    assert_allclose(result.accuracy, result.majority)
    assert_allclose(result.by_class.eval("sensitivity + specificity"), 1)


def test_batches_of_one_class_count_towards_accuracy_alone():
    result = rs.cross_validate(SVC(), **laboratories([[12, 8], [20, 0], [0, 20]], signal=1), cv=5)
    mixed = result.predictions.query("batch == 0")
    assert_allclose(result.balanced_accuracy, balanced_accuracy_score(mixed["true"], mixed["call"]))
    assert result.by_study["samples"].tolist() == [20, 20, 20]
    assert any(finding.endswith("alone: 1, 2.") for finding in result.findings)


def test_complete_confounding_gives_no_metric_within_batches():
    comparison = rs.compare(
        [SVC(), DummyClassifier()], **laboratories([[20, 0], [0, 20]]), baselines=[]
    )
    result = comparison["SVC()"]
    assert result.accuracy == result.majority == 1
    assert np.isnan([result.balanced_accuracy, result.auc, *result.by_class["sensitivity"]]).all()
    assert comparison.against("SVC()")[["difference", "p_value"]].isna().all(axis=None)
    assert "completely confounded" in repr(result) and "completely confounded" in repr(comparison)
    result = rs.cross_validate(SVC(), **laboratories([[10, 10, 0], [0, 0, 10]]))
    assert result.by_class["sensitivity"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize("cv", ["auto", "loo"])
@pytest.mark.parametrize("groups", [None, np.arange(60) % 30])
@pytest.mark.parametrize("model", [SVC(), rs.KTSP(k=3)])
def test_the_roc_curve_has_the_area_of_the_auc(model, groups, cv):
    study = laboratories([[20, 10], [8, 22]], signal=0.7)
    result = rs.cross_validate(model, **study, groups=groups, cv=cv)
    for code in range(2):
        assert_allclose(auc(*result.roc_curve(code)), result.auc, atol=1e-6)
        assert (np.diff(result.roc_curve(code)) > -1e-9).all()


@pytest.mark.parametrize(
    "model",
    [
        rs.KTSP(k=1, multiclass="one-vs-rest"),
        rs.KTSP(k=1, multiclass="one-vs-one"),
        rs.KTSP(k=1, multiclass="hierarchy"),
    ],
)
def test_leave_one_out_ties_do_not_go_against_the_held_out_class(model):
    X, y = np.tile([1.0, 2, 3, 4], (20, 1)), np.arange(20) % 4  # every comparison is a tie
    result = rs.cross_validate(model, X, y, cv="loo", groups=False)
    assert result.accuracy == 0.25


def test_leave_one_out_ties_between_neighbours_do_not_go_against_the_held_out_class():
    # On a ring, each sample is as near to a classmate as to a sample of another class.
    X, y = np.eye(8) + np.roll(np.eye(8), 1, axis=1), np.arange(8) // 2
    result = rs.cross_validate(rs.KNN(), X, y, cv="loo")
    assert result.predictions["undecided"].all()
    assert result.accuracy == 0.5
