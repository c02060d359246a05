"""Sequencing depth does not pass for disease."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import ranksig as rs
from ranksig.core.depth import DepthWarning, differ_in_depth, thin_to_equal_depth
from ranksig.core.training import training_data

pytestmark = pytest.mark.filterwarnings("ignore::ranksig.core.depth.DepthWarning")


def uneven_counts(seed, samples=40, share=0.1, dispersion=0.5):
    """Counts without signal, in which class B keeps only `share` of its reads."""
    rng, y = np.random.default_rng(seed), np.array(["A", "B"])[np.arange(samples) % 2]
    means = np.random.default_rng(0).lognormal(1, 2, 400) * rng.lognormal(0, 0.3, (samples, 1))
    counts = rng.binomial(
        rng.negative_binomial(1 / dispersion, 1 / (1 + dispersion * means)),
        np.where(y == "B", share, 1)[:, None],
    )
    X = pd.DataFrame(counts).add_prefix("g").add_prefix("s", axis=0)
    return X, pd.Series(y, X.index)


def thinned(X, y, **options):
    values = thin_to_equal_depth(training_data(X, y, False, **options)).table.values
    return pd.DataFrame(values, X.index, X.columns)


@pytest.mark.parametrize("model", [rs.TSP(), rs.KTSP(), rs.PairLogistic()], ids=str)
def test_depth_alone_scores_as_chance(model):
    new = uneven_counts(100, 200)
    accuracies = [model.fit(*uneven_counts(seed)).score(*new) for seed in range(12)]
    assert np.mean(accuracies) < 0.6


@pytest.mark.parametrize("lengths", [1, np.random.default_rng(0).lognormal(0, 1, 400)])
def test_order_and_names_change_no_draw(lengths):
    X, y = uneven_counts(0)
    X = X / lengths
    X = X.loc[:, ~X.T.duplicated(keep=False)]
    other = X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    renamed = other.set_axis(range(len(X))).set_axis(range(X.shape[1]), axis=1)
    found = thinned(renamed, (y[other.index] == "A").to_numpy())
    assert_allclose(found, thinned(X, y).loc[other.index, other.columns])


def test_equal_depths_are_seldom_thinned():
    alarms = [differ_in_depth(training_data(*uneven_counts(s, 12, 1), False)) for s in range(100)]
    assert sum(alarms) <= 4  # of 100 tests at the 1% level


def test_depth_is_compared_within_batches():
    X, y = uneven_counts(0, 80)
    mostly = np.where(np.arange(80) % 10 < 2, y.map({"A": "B", "B": "A"}), y)
    assert differ_in_depth(training_data(X, mostly, False))
    assert not differ_in_depth(training_data(X, mostly, False, batch=y))


def test_only_sequenced_batches_are_thinned():
    X, y = uneven_counts(0)
    X, batch = X.astype(float), np.arange(40) < 10
    X.iloc[:10], X.iloc[20, 3] = np.random.default_rng(0).normal(7, 2, (10, 400)), np.nan
    found = thinned(X, y, batch=batch)
    assert_frame_equal(found[:10], X[:10])
    assert_frame_equal(found.isna(), X.isna())
    assert found[10:].sum().sum() < X[10:].sum().sum() / 3
    assert not differ_in_depth(training_data(rs.Study(*uneven_counts(0), units="intensity")))


@pytest.mark.parametrize("fit", [rs.top_pairs, rs.TSP().fit, rs.PairFeatures().fit])
def test_thinning_is_said(fit):
    with pytest.warns(DepthWarning):
        fit(*uneven_counts(0))


def test_folds_are_thinned_without_their_held_out_samples():
    X, y = uneven_counts(0)
    with pytest.warns(DepthWarning):
        [fold] = rs.KTSP().fit_folds(training_data(X, y), [np.arange(30)])
    assert_frame_equal(fold.pairs_, rs.KTSP().fit(X[:30], y[:30]).pairs_)
    assert "binomial thinning" in fold.methods_text()


def per_million(counts):
    return 1e6 * counts.div(counts.sum(axis=1), axis=0)


SAVED_AS = {
    "CPM": per_million,
    "log2(CPM + 1)": lambda counts: np.log2(per_million(counts) + 1).astype("float32"),
    "voom": lambda counts: np.log2(1e6 * (counts + 0.5).div(counts.sum(axis=1) + 1, axis=0)),
    "log(CPM + 1)": lambda counts: np.log1p(per_million(counts)),
}


@pytest.mark.parametrize("units", SAVED_AS)
def test_counts_per_million_are_thinned_as_their_counts_are(units):
    X, y = uneven_counts(0)
    saved = SAVED_AS[units](X)
    assert_array_equal(rs.ranks(thinned(saved, y)), rs.ranks(thinned(X, y)))
    assert differ_in_depth(training_data(rs.Study(saved, y, units=units)))
    assert not differ_in_depth(training_data(rs.Study(saved, y, units="intensity")))


def tpm(counts):
    lengths = np.random.default_rng(0).lognormal(0, 0.8, counts.shape[1])
    return per_million(counts / lengths).round(2)


def with_traces(counts):
    """TPM in which some undetected genes get a tiny part of a neighbour's reads."""
    rng = np.random.default_rng(counts.iloc[0].sum())
    shared = (counts == 0) & (np.roll(counts, 1, axis=1) > 0) & (rng.random(counts.shape) < 0.15)
    return tpm(counts) + shared * 10 ** rng.uniform(-8, 0, counts.shape)


WITHOUT_COUNTS = {
    "TPM": tpm,
    "FPKM": lambda counts: tpm(counts) * np.random.default_rng(1).uniform(0.3, 1, (len(counts), 1)),
    "log2(TPM + 1)": lambda counts: np.log2(tpm(counts) + 1).astype("float32"),
    "log2(TPM + 0.001)": lambda counts: np.log2(tpm(counts) + 0.001),
    "log10(TPM + 1)": lambda counts: np.log10(tpm(counts) + 1),
    "log(TPM + 1)": lambda counts: np.log1p(tpm(counts)),
    "TPM from salmon": with_traces,
}


@pytest.mark.parametrize("units", WITHOUT_COUNTS)
def test_depth_alone_scores_as_chance_without_counts(units):
    def study(seed, samples=40, **options):
        X, y = uneven_counts(seed, samples, dispersion=0.1)
        return rs.Study(WITHOUT_COUNTS[units](X), y, **options)

    def accuracy(**options):
        model, new = rs.PairLogistic(calibrate=False), study(100, 200)
        return np.mean([model.fit(study(seed, **options)).score(new) for seed in range(8)])

    assert accuracy() < 0.6 and accuracy(units="other") > 0.7
    assert differ_in_depth(training_data(study(0, units=units)))


@pytest.mark.parametrize("on_in", ["A", "B"])
def test_a_gene_that_is_off_in_one_class_survives_thinning(on_in):
    X, y = uneven_counts(0)
    X["g0"] = np.random.default_rng(0).poisson(np.where(y == "B", 20, 200)) * (y == on_in)
    with pytest.warns(DepthWarning):
        best = rs.top_pairs(tpm(X), y, n=1).iloc[0]
    assert "g0" in (best["gene_a"], best["gene_b"]) and best["delta"] == 1


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("units", WITHOUT_COUNTS)
def test_missing_values_empty_samples_and_small_batches_survive_thinning(units):
    for seed in range(8):
        (counts, y), rng = uneven_counts(seed), np.random.default_rng(seed)
        X = WITHOUT_COUNTS[units](counts)
        X.iloc[4], X.iloc[5] = X.min(axis=None), np.nan
        X = X.mask(rng.random(X.shape) < rng.choice([0, 0.2]))
        X.attrs["units"] = [None, units][seed % 2]
        found = thinned(X, y, batch=np.minimum(rng.geometric(0.6, 40), 6))
        assert_frame_equal(found.isna(), X.isna())
        assert np.isfinite(found.fillna(0)).all(axis=None) and not found.equals(X)


def test_zeros_that_do_not_come_from_depth_are_left_alone():
    (counts, y), rng = uneven_counts(0, share=1), np.random.default_rng(0)
    in_b = (y == "B").to_numpy()[:, None]
    switched_off = tpm(counts.mask(in_b & (rng.random(counts.shape) < 0.3), 0))
    dim_arrays = np.maximum(rng.normal(rng.normal(7, 2, 400), 1, (40, 400)) - in_b, 6)
    noisy_arrays = rng.normal(rng.normal(30, 60, 400), np.where(in_b, 90, 40)).clip(0)
    scores = np.where(in_b, 3 * (rng.random((40, 400)) < 0.2), rng.integers(3, size=(40, 400)))
    for values in switched_off, scores, noisy_arrays, dim_arrays, 2**dim_arrays - 64:
        assert not differ_in_depth(training_data(values, y.to_numpy(), False))


@pytest.mark.parametrize("saved_as", [pd.DataFrame, tpm])
def test_the_quick_test_of_folds_agrees_with_each_fold(saved_as):
    rng, found = np.random.default_rng(0), []
    for seed in range(10):
        X, y = uneven_counts(seed, share=0.72)
        data, rows = training_data(saved_as(X), y, False), rng.permutation(40)[:32]
        found.append(differ_in_depth(data, [rows]))
        assert found[-1] == differ_in_depth(data.rows(rows))
    assert any(found) and not all(found)


@pytest.mark.parametrize("seed", range(30))
def test_rounded_logarithms_and_a_constant_lowest_gene_are_not_thinned(seed):
    rng = np.random.default_rng(seed)
    y = np.arange([6, 70][seed % 2]) % 2
    X = np.maximum(1, rng.normal(size=(len(y), 200))) + np.outer(y, rng.normal(0, 3, 200))
    if seed % 2:
        X[rng.random(X.shape) < 0.3] = np.nan
    else:
        X = (X + rng.normal(size=X.shape)).round()
    assert not differ_in_depth(training_data(X - 0.5, y))
