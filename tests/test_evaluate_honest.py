"""Nothing leaks, intervals and p-values mean what they say, and bad input is refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy.stats import binomtest, norm
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import ranksig as rs
from ranksig.core.training import training_data
from ranksig.evaluate.intervals import area_under_curve
from ranksig.evaluate.permutation import p_values, shuffles
from ranksig.evaluate.refit import refit
from ranksig.pairs import scanner

STUDY = rs.simulate(24, 30, noise=0.4)
X, y, PATIENT = STUDY.X, STUDY.y, np.arange(24) // 2


@pytest.mark.parametrize(
    "model",
    [
        rs.KTSP(),
        rs.TunedThreshold(rs.KTSP(k=3), sensitivity=0.9, positive="A", cv=3),
        rs.SubsetKNN(size=2, n_subsets=3),
        make_pipeline(StandardScaler(), GridSearchCV(SVC(), {"C": [0.1, 10]}, cv=3)),
    ],
)
def test_the_labels_of_test_samples_change_no_score(model):
    test = np.arange(24) % 4 == 0
    flipped = y.mask(test, y.map({"A": "B", "B": "A"}))
    one, other = (rs.cross_validate(model, X, labels, cv=(~test, test)) for labels in (y, flipped))
    assert_equal(one.scores.to_numpy(), other.scores.to_numpy())
    assert_allclose(one.accuracy + other.accuracy, 1)


@pytest.mark.parametrize(
    "model", [rs.KTSP(k=9, threshold=1), rs.TunedThreshold(rs.TSP(), sensitivity=0.9)]
)
def test_no_default_positive_class_can_follow_the_test_sample(model):
    noise = rs.simulate(20, 30, n_pairs=0)
    with pytest.raises(ValueError, match="positive="):
        rs.cross_validate(model, noise.X, noise.y)


@pytest.mark.parametrize(
    "model",
    [
        rs.KTSP(),
        make_pipeline(StandardScaler(), rs.KTSP()),
        GridSearchCV(rs.KTSP(), {"max_k": [3, 5]}, cv=2),
        GridSearchCV(make_pipeline(rs.KTSP()), {"ktsp__max_k": [3, 5]}, cv=GroupKFold(2)),
        rs.TunedThreshold(rs.KTSP(), sensitivity=0.9, positive="B", cv=2),
    ],
)
def test_groups_reach_the_folds_that_choose_k(model, monkeypatch):
    seen, stratified_folds = [], scanner.stratified_folds

    def watched(data, *more):
        seen.append({*np.bincount(data.group_codes)} == {2})
        return stratified_folds(data, *more)

    monkeypatch.setattr(scanner, "stratified_folds", watched)
    rs.cross_validate(model, X, y, cv=2, groups=PATIENT)
    assert seen and all(seen)


def test_a_search_whose_splitter_ignores_groups_is_refused():
    search = GridSearchCV(SVC(), {"C": [1, 2]}, cv=KFold(3, shuffle=True, random_state=0))
    with pytest.raises(ValueError, match="both sides"), pytest.warns(UserWarning, match="ignored"):
        next(refit(search, training_data(X, y, PATIENT), [np.arange(24)]))


def test_copies_in_a_group_do_not_narrow_an_interval_and_repeats_never_make_it_exact():
    clear, rows = rs.simulate(20, 10), np.arange(60) // 3
    once = rs.cross_validate(rs.TSP(), clear, cv=5).summary
    copied = rs.cross_validate(rs.TSP(), clear.X.iloc[rows], clear.y.iloc[rows], cv=5, groups=rows)
    assert_allclose(copied.summary[:2], once[:2])
    assert copied.summary.loc["AUC", "low"] < once.loc["AUC", "low"] + 0.05
    repeated = rs.cross_validate(rs.TSP(), clear, cv=5, repeats=30)
    assert repeated.accuracy == 1
    assert repeated.overall["low"] < binomtest(20, 20).proportion_ci(method="wilson").low


def test_a_model_that_ignores_the_genes_has_an_auc_of_a_half():
    assert rs.cross_validate(DummyClassifier(), X, y, cv=5).auc == 0.5
    assert "understate" in rs.cross_validate(DummyClassifier(), X, y, cv="loo").interval_method


@pytest.mark.parametrize("folds", [1, 5])
def test_the_auc_interval_covers_the_truth(folds):
    rng, each, truth = np.random.default_rng(0), np.arange(40), norm.cdf(1.5 / 2**0.5)
    found = [
        area_under_curve(rng.normal(1.5 * (each < 15)), each < 15, each % folds, np.ones(40), each)
        for _ in range(300)
    ]
    assert 0.92 <= np.mean([low <= truth <= high for _, low, high in found]) <= 0.99


def test_p_values_over_several_subproblems_hold_their_level():
    tops = np.random.default_rng(0).normal([0.3, 0.6, 0.9], 0.05, (200, 3))
    smallest = np.min([p_values(tops, at, tops[:, at]) for at in range(3)], axis=0)
    assert 0.04 <= (smallest <= 0.05).mean() <= 0.05


def test_shuffles_keep_labels_in_their_study_and_patients_whole():
    index = pd.MultiIndex.from_arrays([np.arange(24) >= 8, range(24)], names=["study", "sample"])
    shuffled = shuffles(training_data(X.set_axis(index), y.to_numpy(), PATIENT), 50)
    assert_equal(shuffled[:, ::2], shuffled[:, 1::2])
    assert_equal(shuffled[:, :8], 0)
    assert_equal(shuffled.sum(axis=1), 12)
    assert len(np.unique(shuffled, axis=0)) > 15


def test_every_way_to_give_a_split_gives_the_same_calls():
    test = pd.Series(np.arange(24) % 3 == 0, X.index)
    positions = np.flatnonzero(~test), np.flatnonzero(test)
    ways = [
        test[::-1].rename("is_test"),
        (~test).rename("Training set"),
        (~test).rename("train").astype(float),
        test.map({True: "yes", False: "no"}).rename("held-out"),
        test.map({True: "Test", False: "Train "}).astype("category"),
        positions,
        [positions],
        iter([positions]),
        (X.index[~test], X.index[test]),
        (list(X.index[~test]), list(X.index[test])),
        (~test, test[::-1]),
    ]
    expected = rs.KTSP(k=3).fit(X[~test], y[~test]).predict(X[test])
    for cv in ways:
        calls = rs.cross_validate(rs.KTSP(k=3), X, y, cv=cv).predictions["call"]
        assert_equal(calls.to_dict(), dict(zip(X.index[test], expected, strict=True)))


def test_a_sample_weighs_the_same_however_often_it_is_held_out():
    result = rs.cross_validate(rs.TSP(), X, y, cv=ShuffleSplit(5, test_size=6, random_state=0))
    assert result.by_sample["times"].nunique() > 1
    assert_allclose(result.accuracy, result.by_sample["correct"].mean())
    assert_allclose(result.confusion.sum().sum(), len(result.by_sample))


@pytest.mark.parametrize("model", [rs.TSP(), rs.KNN(), SVC()])
def test_a_class_of_one_sample_counts_wrong_and_is_named(model):
    result = rs.cross_validate(model, X, y.mask(y.index == y.index[0], "<b>"))
    assert result.by_class.loc["<b>", "sensitivity"] == 0
    assert "Samples of <b> were held out" in " ".join(result.findings)
    assert "<b>" not in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_excluded_samples_are_neither_trained_on_nor_tested():
    marks = np.array(["train", "train", "test", "Exclude"] * 6)
    [(train, test)] = rs.cross_validate(rs.TSP(), X, y, cv=marks).folds.splits
    assert_equal([{*marks[train]}, {*marks[test]}], [{"train"}, {"test"}])
    marks = np.array(["1", "2", "3", "exclude"] * 6)
    splits = rs.cross_validate(rs.TSP(), X, y, cv=marks).folds.splits
    assert [{*marks[train]} for train, _ in splits] == [{"2", "3"}, {"1", "3"}, {"1", "2"}]
    assert [{*marks[test]} for _, test in splits] == [{"1"}, {"2"}, {"3"}]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("metric", ["sensitivity", "specificity"])
def test_a_tuned_vote_equals_its_plain_rule(metric, seed):
    study = rs.simulate(30, 40, noise=0.4, random_state=seed)
    model = rs.TunedThreshold(rs.KTSP(k=6 + seed), positive="B", cv=4, **{metric: 0.85}).fit(
        study.X, study.y
    )
    new = pd.DataFrame(
        np.random.default_rng(0).integers(3, size=(300, 40)), columns=study.X.columns
    )
    assert model.reached_[metric == "specificity"] >= 0.85
    assert_equal(model.rule_.predict(new), model.predict(new))
    assert_equal(model.explain(new)["call"].to_numpy(), model.predict(new))
    assert_equal(model.decision_function(new) > 0, model.predict(new) == "B")


@pytest.mark.parametrize("equal", ["half", "strict"])
@pytest.mark.parametrize("multiclass", ["hierarchy", "one-vs-rest", "one-vs-one"])
def test_delta_in_the_only_study_is_the_delta_of_training(multiclass, equal):
    study = rs.simulate([9, 12, 7], 12, noise=0.5)
    table = (study.X // 3).mask(np.random.default_rng(0).random(study.X.shape) < 0.05)
    table, labels = pd.concat({"only": table}, names=["study"]), study.y.to_numpy()
    model = rs.KTSP(k=3, multiclass=multiclass, equal=equal).fit(table, labels)
    assert_allclose(rs.delta_by_study(model, table, labels)["only"], model.pairs_["delta"])
    pairs = rs.top_pairs(table, labels, n=4, equal=equal)
    assert_allclose(rs.delta_by_study(pairs, table, labels)["only"], pairs["delta"])


def test_stability_names_the_genes_of_a_pipeline():
    piped = rs.stability(make_pipeline(rs.PairFeatures(), SVC()), X, y, n=5)
    alone = rs.stability(rs.PairFeatures(), X, y, n=5)
    pd.testing.assert_frame_equal(piped.pairs, alone.pairs)
    assert len(piped.pairs) and {*piped.pairs["gene_a"]} <= {*piped.genes["gene"]} <= {*X}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rs.cross_validate(X, y, rs.TSP()), "comes first"),
        (lambda: rs.cross_validate(LinearRegression(), X, y), "not classes"),
        (lambda: rs.cross_validate(rs.TSP(), X.T, y), "transposed"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv="LOOCV"), "cv must be"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=0.2), "cv must be"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=KFold), "cv must be"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=[]), "cv"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=1), "at least 2"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=13, groups=PATIENT), "13 groups"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv="study"), "rs.pool"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=(range(20), [24])), "does not have: 24"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=["train"] * 24), "test samples"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv="loo", repeats=2), "number of folds"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=PATIENT % 3 == 0), "whether True marks"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=(y == "A").rename("split")), "True marks"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=["train", "test", "?"] * 8), "marked \\?"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=["test", "other"] * 12), "marked other"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=["exclude"] * 24), "test samples"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=2).by_batch, "batch="),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=5, repeats=10**9), "limit"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, groups=y), "only the class"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, groups="patient"), "groups"),
        (lambda: rs.cross_validate(rs.TSP(), X, y, cv=2).predictive_values(5), "between 0 and 1"),
        (lambda: rs.compare(rs.TSP(), X, y, baselines=["svm"]), "linear SVM"),
        (lambda: rs.permutation_test(X, y, n=10**9), "limit"),
        (lambda: rs.permutation_test(X, y, random_state=-1), "random_state"),
        (lambda: rs.stability(rs.TSP(), X, y, n=0), "at least 1"),
        (lambda: rs.TunedThreshold(rs.TSP()).fit(X, y), "either sensitivity"),
        (lambda: rs.TunedThreshold(rs.TSP(), sensitivity=1, positive="C").fit(X, y), "'A', 'B'"),
        (
            lambda: rs.TunedThreshold(rs.TSP(), sensitivity=1, positive="B").fit(X[:13], y[:13]),
            "two samples",
        ),
        (lambda: rs.TunedThreshold(rs.TSP(), sensitivity=1).fit(X, PATIENT % 3), "binary"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call()
