"""KNN and SubsetKNN as classifiers."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal
from reference import reference_set
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import ranksig as rs
from ranksig.core.record import Rule
from ranksig.core.saving import model_of
from ranksig.core.training import training_data
from ranksig.neighbors.distances import deciding_distances, squared_distances
from ranksig.neighbors.voting import neighbor_vote


@parametrize_with_checks([rs.KNN(3, no_call="larger"), rs.SubsetKNN(2, no_call="larger")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def data():
    "Training and new samples of three classes, as positive intensities."
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.repeat([0, 1, 2], [34, 22, 14]))
    logs = 7 + rng.normal(size=80) + rng.normal(size=(3, 80))[codes] / 2 + rng.normal(size=(70, 80))
    X = pd.DataFrame(2**logs, [f"s{i}" for i in range(70)], [f"g{j}" for j in range(80)])
    return X[:45], pd.Series(np.array(list("ABC"))[codes], X.index)[:45], X[45:]


def small_search(**options):
    return rs.SubsetKNN(3, **{"n_subsets": 5, "keep": 10} | options)


MODELS = pytest.mark.parametrize("make", [partial(rs.KNN, 3), small_search], ids=["KNN", "Subset"])
SCALES = pytest.mark.parametrize("scale", [None, "log", "standardize", "rank"])


@pytest.mark.parametrize("k", [1, 3, 5, 7, 12])
@pytest.mark.parametrize("against_rest", [False, True])
def test_knn_equals_scikit_learn_where_nothing_ties(data, k, against_rest):
    X, y, new = data
    y = y == "B" if against_rest else y
    ours, theirs = rs.KNN(k).fit(X, y).explain(new), KNeighborsClassifier(k).fit(X, y)
    decided = (ours["status"] != "undecided").to_numpy()
    assert decided.mean() > 0.5
    assert_equal(ours["call"].to_numpy()[decided], theirs.predict(new)[decided])
    assert_allclose(ours.filter(like="votes") / k, theirs.predict_proba(new))


WIDE = {
    "plain": lambda X, rng: X,
    "ties": lambda X, rng: (X > 1.5) * 0.1,
    "copies": lambda X, rng: X[rng.integers(0, 12, len(X))],
    "far from zero": lambda X, rng: (X > 1.5) * 0.1 + 1e4,
    "very far from zero": lambda X, rng: X + 1e9,
    "tiny": lambda X, rng: X * 1e-162,
    "huge": lambda X, rng: X * 1e149,
    "missing": lambda X, rng: np.where(
        rng.random(X.shape) < rng.random((50, 1)), np.nan, X.round()
    ),
}


@pytest.mark.parametrize("k", [1, 4, 30])
@pytest.mark.parametrize("kind", WIDE)
def test_the_matrix_product_changes_no_vote(kind, k):
    rng, codes = np.random.default_rng(k), np.arange(30) % 3
    new, known = np.split(WIDE[kind](rng.normal(size=(50, 500)), rng), [20])
    excluded = rng.random((20, 30)) < 0.2
    every = np.where(excluded, np.nan, squared_distances(new, known))
    few = deciding_distances(new, known, codes, k, excluded)
    assert_equal(few[~np.isnan(few)], every[~np.isnan(few)])
    assert_equal(*(neighbor_vote(each, codes, k, np.arange(3)) for each in (few, every)))


def test_a_batch_too_small_for_the_inner_folds_is_still_fitted():
    X = np.random.default_rng(0).normal(size=(6, 5))
    model = rs.SubsetKNN(2).fit(X, list("aabbba"), batch=[0, 0, 0, 1, 1, 2])
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def test_everyone_as_near_as_the_kth_votes_and_names_settle_nothing():
    assert rs.KNN().fit([[4], [6], [6]], list("abb")).predict([[5]]) == ["b"]
    for larger, smaller in "az", "za":
        X, y = [[4], [6], [9]], [smaller, larger, larger]
        assert rs.KNN(1).fit(X, y).predict([[5]]) == [larger]
        assert rs.KNN(2).fit(X, y).predict([[4.5]]) == [smaller]


@SCALES
def test_scales_equal_transforming_by_hand(data, scale):
    X, y, new = data
    by_hand = {
        None: lambda table: table,
        "log": lambda table: np.log2(1 + table),
        "standardize": lambda table: (table - X.mean()) / X.std(ddof=0),
        "rank": lambda table: table.rank(axis=1),
    }[scale]
    model, twin = small_search(scale=scale).fit(X, y), small_search().fit(by_hand(X), y)
    assert_frame_equal(model.subsets_, twin.subsets_)
    assert_frame_equal(model.explain(new), twin.explain(by_hand(new)))


def test_the_vote_equals_a_vote_of_scikit_learn_models(data):
    X, y, new = data
    model = small_search().fit(X, y)
    assert_frame_equal(model.subsets_, rs.search_subsets(X, y, size=3, keep=10)[3].head(5))
    each = [
        KNeighborsClassifier(1).fit(X[[*genes]], y).predict(new[[*genes]])
        for genes in model.subsets_["genes"]
    ]
    # Of equally common calls, Counter gives the first: that of the better subset.
    expected = [Counter(calls).most_common(1)[0][0] for calls in zip(*each, strict=True)]
    assert model.predict(new).tolist() == expected


@MODELS
@SCALES
def test_a_call_depends_on_no_order_name_or_other_new_sample(data, make, scale):
    X, y, new = data
    X, new = X.round(-1) + 0.5, new.round(-1) + 0.5  # full of ties
    calls, names = make(scale=scale).fit(X, y).predict(new), {"A": "z", "B": "y", "C": "x"}
    other = make(scale=scale).fit(X.iloc[::-1, ::-1], y.map(names)[::-1])
    assert other.predict(new.sample(frac=1, axis=1, random_state=0)).tolist() == [
        names[c] for c in calls
    ]
    assert [other.predict(new.iloc[i])[0] for i in range(8)] == [names[c] for c in calls[:8]]


@SCALES
def test_folds_learn_nothing_from_held_out_samples(data, scale):
    X, y, _ = data
    spoilt, train = X.copy(), np.arange(30)
    spoilt[30:] = X[30:].to_numpy()[:, ::-1] * 50
    (model,) = small_search(scale=scale).fit_folds(training_data(spoilt, y), [train])
    alone = small_search(scale=scale, check_scale=False).fit(X[:30], y[:30])
    assert_frame_equal(model.subsets_, alone.subsets_)
    assert_frame_equal(model.explain(spoilt[30:]), alone.explain(spoilt[30:]))


def test_noise_has_a_high_search_score_and_chance_accuracy():
    X, y = np.random.default_rng(0).normal(size=(60, 200)), np.arange(60) % 2
    assert small_search().fit(X, y).subsets_["correct"][0] / 60 > 0.78
    assert cross_val_score(small_search(), X, y, cv=rs.ModuloFolds()).mean() < 0.65


def test_repeated_samples_of_a_patient_do_not_vouch_for_each_other(data):
    X, y, _ = data
    patient = np.repeat(np.arange(len(X)), 2)
    twice, labels = X.iloc[patient].reset_index(drop=True), y.to_numpy()[patient]
    once, grouped = small_search().fit(X, y), small_search().fit(twice, labels, groups=patient)
    assert grouped.subsets_["genes"].tolist() == once.subsets_["genes"].tolist()
    assert_equal(grouped.subsets_["correct"].to_numpy(), 2 * once.subsets_["correct"].to_numpy())
    for train, test in rs.ModuloFolds().split(twice, groups=patient):
        assert not set(patient[train]) & set(patient[test])


def test_missing_values_cost_a_gene_a_point_each():
    y = np.arange(20) % 2
    X = pd.DataFrame({"full": y + np.arange(20) / 99, "flat": 0.0})
    X["incomplete"] = X["full"].mask(X.index < 3)
    correct = rs.marker_genes(X, y).groupby("gene")["correct"].max()
    assert (correct["full"], correct["incomplete"]) == (20, 17)
    assert rs.search_subsets(X, y, size=2)[2]["correct"].tolist() == [20, 17, 17]


@MODELS
def test_a_sample_with_too_many_missing_values_gets_no_call(data, make):
    X, y, new = data
    model, incomplete = make().fit(X, y), new.copy()
    incomplete.iloc[1] = np.nan
    with pytest.raises(ValueError, match="No call for samples s46"):
        model.predict(incomplete)
    expected = np.where(new.index == "s46", "?", model.predict(new))
    assert_equal(model.predict(incomplete, no_call="?"), expected)
    assert model.explain(incomplete)["call"].isna().tolist() == (expected == "?").tolist()


@pytest.mark.parametrize("scale", [None, "standardize", "rank"])
def test_published_data_with_missing_values(scale):
    X, y, _ = reference_set("garber_73x916")
    X, y = X.iloc[:, :300][y.isin(["Adeno", "SCC"])], y[y.isin(["Adeno", "SCC"])]
    for model in rs.KNN(scale=scale), rs.SubsetKNN(3, keep=64, scale=scale):
        assert rs.cross_validate(model, X, y, cv=rs.ModuloFolds()).accuracy > 0.8


@MODELS
def test_a_table_without_the_genes_is_refused(data, make):
    X, y, new = data
    model = make().fit(X, y)
    with pytest.raises(ValueError, match=f"lacks the genes {model.genes_[0]}"):
        model.predict(new.drop(columns=model.genes_[0]))
    with pytest.raises(ValueError, match="transposed"):
        model.predict(new.T)
    assert_equal(model.predict(new[model.genes_].assign(note="text")), model.predict(new))


def test_ranks_need_the_whole_sample_and_no_units(data):
    X, y, new = data
    model = small_search(scale="rank").fit(X, y)
    assert_equal(model.predict(np.log(new)), model.predict(new))
    with pytest.raises(ValueError, match="rank among the 80 genes"):
        model.predict(new[model.genes_])


@MODELS
@pytest.mark.parametrize("own_genes", [False, True])
@pytest.mark.parametrize("rows", [slice(None), slice(1)], ids=["table", "one sample"])
def test_another_scale_is_refused(data, make, own_genes, rows):
    X, y, new = data
    logs, new_logs = np.log2(X), np.log2(new)
    z_scores = (new_logs - logs.mean()) / logs.std()
    for known, other in (X, new_logs), (logs, new), (X, new * 1000), (logs, z_scores):
        model = make().fit(known, y)
        other = other[model.genes_][rows] if own_genes else other[rows]
        with pytest.raises(ValueError, match="another scale"):
            model.predict(other)
        assert len(model.set_params(check_scale=False).predict(other)) == len(other)


@pytest.mark.parametrize(
    "name", ["tan_cancers", "tan_colon", "tan_breast", "garber_73x916", "christensen_methylation"]
)
def test_samples_of_the_same_study_are_not_refused(name):
    X, y, _ = reference_set(name)
    for train, test in rs.ModuloFolds(2).split(X):
        model = rs.SubsetKNN(1).fit(X.iloc[train], y.iloc[train])
        for new in X.iloc[test], X.iloc[test][model.genes_]:
            assert len(model.predict(new)) == len(test)


@MODELS
def test_negative_values_have_no_logarithm(data, make):
    X, y, new = data
    with pytest.raises(ValueError, match="negative values"):
        make(scale="log").fit(X - 100, y)
    with pytest.raises(ValueError, match="negative values"):
        make(scale="log").fit(X, y).predict(new - 100)


def test_a_released_rule_still_floors_negative_values():
    rule = json.loads((Path(__file__).parent / "rules_v1" / "knn.json").read_text())
    del rule["format"], rule["version"], rule["checksum"]
    rule["training"]["settings"] |= {"scale": "log", "check_scale": False}
    model = model_of(msgspec.convert(rule, Rule))
    new = pd.DataFrame(
        np.random.default_rng(0).normal(2, 4, (9, len(model.genes_))), None, model.genes_
    )
    assert_equal(model.gene_table(new).values, model.gene_table(new.clip(lower=0)).values)


def test_a_tie_does_not_go_against_the_held_out_class():
    X, y = np.eye(12), np.arange(12) % 2
    trains = [np.delete(np.arange(12), row) for row in range(12)]
    for model in rs.KNN().fit_folds(training_data(X, y), trains):
        assert_equal(model.tie_order_, [0, 1])


@MODELS
def test_settings_changed_after_fit_change_no_call(data, make):
    X, y, new = data
    model = make().fit(X, y)
    before = model.explain(new)
    model.set_params(scale="rank", **{"k" if "k" in model.get_params() else "n_subsets": 1})
    assert_frame_equal(model.explain(new), before)


SPOILT = {
    "infinite": lambda X, y: (X.replace(X.iloc[0, 0], np.inf), y),
    "text where a number": lambda X, y: (X.assign(g0="high"), y),
    "duplicate gene names": lambda X, y: (X.rename(columns={"g1": "g0"}), y),
    "transposed": lambda X, y: (X.T, y),
    "only one class": lambda X, y: (X, ["A"] * len(y)),
    "y is missing": lambda X, y: (X, y.mask(y.index == "s3")),
    "continuous": lambda X, y: (X, X["g0"]),
    "overflow": lambda X, y: (X * 1e200, y),
}


@pytest.mark.parametrize("message", SPOILT)
def test_bad_data_is_refused(data, message):
    for call in (
        rs.KNN().fit,
        small_search().fit,
        rs.marker_genes,
        rs.search_subsets,
        rs.estimate_search,
    ):
        with pytest.raises(ValueError, match=message):
            call(*SPOILT[message](*data[:2]))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (rs.KNN(0), "k must be"),
        (rs.KNN(46), "only 45 samples"),
        (rs.KNN(scale="sqrt"), "scale must be"),
        (rs.SubsetKNN(2.5), "size must be"),
        (rs.SubsetKNN(n_subsets=0), "n_subsets must be"),
        (rs.SubsetKNN(keep=()), "keep must be"),
        (rs.SubsetKNN(keep=(10, -1)), "keep must be"),
        (rs.SubsetKNN(order="best"), "order must be"),
        (rs.SubsetKNN(genes="g1"), "list of genes"),
        (rs.SubsetKNN(genes=["g1", "TP53"]), "does not have: TP53"),
        (rs.SubsetKNN(genes=[]), "only 0 genes"),
        (rs.SubsetKNN(exhaustive=True), "exhaustive must be"),
        (rs.SubsetKNN(max_hours=0), "max_hours must be"),
    ],
)
def test_bad_options_are_refused(data, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*data[:2])


def test_candidate_genes_equal_a_narrower_table(data):
    X, y, _ = data
    genes = [f"g{j}" for j in range(70, 0, -7)]
    assert_frame_equal(
        rs.search_subsets(X, y, genes=genes * 2).head(99), rs.search_subsets(X[genes], y).head(99)
    )
    assert_frame_equal(rs.marker_genes(X, y, genes=genes), rs.marker_genes(X[genes], y))


def test_predicting_loads_no_kernel(data):
    X, y, new = data
    models = [make(scale=s).fit(X, y) for make in (rs.KNN, small_search) for s in (None, "rank")]
    script = """
import pickle, sys
from numba.core import event
models, new = pickle.load(sys.stdin.buffer)
with event.install_recorder("numba:compiler_lock") as recorder:
    for model in models:
        model.predict(new), model.explain(new)
assert not recorder.buffer
"""
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps((models, new)), check=True)
