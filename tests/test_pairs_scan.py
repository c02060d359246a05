"""The fast scan at its limits, and against other implementations."""

from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest
from awkward_data import awkward_study
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal
from reference import reference_path, reference_set

import ranksig as rs
from ranksig import textbook
from ranksig.core.ranks import rank_samples
from ranksig.pairs.engine.permutations import top_deltas
from ranksig.pairs.engine.scan import Search, scan

EQUAL = pytest.mark.parametrize("equal", ["half", "strict"])


def unordered(found):
    return [tuple(sorted(pair)) for pair in zip(found.gene_a, found.gene_b, strict=True)]


@pytest.mark.parametrize("genes", [33_000, 70_000])
def test_more_genes_than_sixteen_bits_hold(genes):
    # The other genes keep their order and stay clear of these, so their pairs all score 0.
    few, y = awkward_study(6, 30, 60)
    few = few.rank(axis=1) + np.arange(60) % 2 * 1000
    steady = np.tile(np.linspace(100, 900, genes), (30, 1))
    X = pd.concat([pd.DataFrame(steady).add_prefix("z"), few], axis=1)
    found, expected = rs.top_pairs(X, y, n=20), rs.top_pairs(few, y, n=20)
    assert unordered(found) == unordered(textbook.score_pairs(few, y == y[0]).head(20))
    assert_frame_equal(found, expected)


@pytest.mark.parametrize("seed", range(10))
def test_order_names_and_threads_change_nothing(seed):
    X, y = awkward_study(seed, 24, 1500)
    expected = rs.top_pairs(X, y, n=30, disjoint=seed % 2).iloc[:, :4]
    numba.set_num_threads(1)
    try:
        found = rs.top_pairs(
            X.sample(frac=1, axis=1, random_state=0), y == "a", n=30, disjoint=seed % 2
        )
    finally:
        numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
    assert_frame_equal(found.iloc[:, :4], expected, check_exact=True)


def test_constant_genes_and_millions_of_ties():
    y = [0, 0, 1, 1]
    found = rs.top_pairs(np.ones((4, 20_000)), y, n=3, disjoint=True)
    assert found.iloc[:, :3].to_numpy().tolist() == [[0, 1, 0], [2, 3, 0], [4, 5, 0]]
    rising = np.arange(3000.0)
    X = np.array([rising, rising, -rising, -rising])
    assert unordered(rs.top_pairs(X, y, n=2, disjoint=True)) == [(0, 2999), (1, 2998)]
    with pytest.raises(ValueError, match="too many to vote"):
        rs.TSP(select="vote").fit(X[:, :1500], y)
    assert rs.TSP(select="vote").fit(X[:, :200], y).k_ == 200 * 199 // 2


@pytest.mark.parametrize("seed", range(10))
def test_candidates_keep_the_scores_of_the_whole_table(seed):
    X, y = awkward_study(seed, genes=20)
    everything = rs.top_pairs(X, y, n=1000)
    genes = list(X.columns[:7])
    inside = everything[everything.gene_a.isin(genes) & everything.gene_b.isin(genes)]
    assert_frame_equal(rs.top_pairs(X, y, genes=genes), inside.reset_index(drop=True))
    listed = everything.iloc[::9].reset_index(drop=True)
    twice = [*zip(listed.gene_b, listed.gene_a, strict=True)][::-1] * 2
    assert_frame_equal(rs.top_pairs(X, y, pairs=twice), listed)


def test_the_pairs_that_ktspair_finds():
    expected = pd.read_csv(reference_path("expected/disjoint_pairs.tsv"), sep="\t")
    for name, rows in expected.groupby("data_set"):
        X, y, split = reference_set(name)
        X = X if split is None else X[split == "train"]
        found = rs.top_pairs(X, y, n=9, disjoint=True, equal="strict")
        assert unordered(found) == unordered(
            rows.rename(columns={"gene_1": "gene_a", "gene_2": "gene_b"})
        )
        assert_allclose(found.delta, rows.delta, atol=1e-6)
        assert_allclose(found.gamma, rows.gamma, atol=1e-3)


@EQUAL
@pytest.mark.parametrize("seed", range(20))
def test_many_labellings_equal_separate_searches(seed, equal):
    X, y = awkward_study(seed, [12, 40, 70, 150][seed % 4], 60)
    rng = np.random.default_rng(seed)
    if seed % 3 == 2:
        studies = rng.integers(3, size=len(X))
        X.index = pd.MultiIndex.from_arrays([studies, X.index], names=["study", "sample"])
    firsts = np.array([rng.permutation(y == "a") for _ in range(19)])
    firsts[::2, 0] = firsts[::2, 1]  # the sides' sizes vary when whole patients swap
    options = [{}, {"genes": X.columns[:9]}, {"pairs": X.columns.to_numpy().reshape(-1, 2)}][
        seed // 7
    ]
    separate = [rs.top_pairs(X, first, n=1, equal=equal, **options).delta[0] for first in firsts]
    assert list(top_deltas(X, firsts, equal=equal, **options)) == separate


def search_of(X, count, disjoint, strict, batches=None):
    genes = np.arange(X.shape[1])
    batches = np.zeros(len(X), int) if batches is None else batches
    return Search(rank_samples(np.array(X)), genes, batches, strict, count, disjoint, genes)


def assert_nothing_is_lost(search, signs):
    """The pruned, shared scan against every pair scored for each task alone."""
    every_pair = np.transpose(np.triu_indices(len(search.genes), 1))
    signs, flipped = np.array(signs), np.arange(len(signs)) % 3 == 1
    for sign, flip, found in zip(signs, flipped, scan(search, signs, flipped), strict=True):
        assert_equal(
            found, next(scan(replace(search, given=every_pair, bet=False), sign[None], flip[None]))
        )


@EQUAL
@pytest.mark.parametrize("seed", range(12))
def test_nested_folds_that_share_a_scan_lose_no_pair(seed, equal):
    rng = np.random.default_rng(seed)
    X, _ = awkward_study(seed, [24, 70, 330][seed % 3], [530, 200, 120][seed % 3])
    everyone = np.where(rng.random(len(X)) < [0.5, 0.15][seed % 2], 1, -1)
    everyone[:2] = 1, -1
    batches = rng.integers(3, size=len(X)) * (np.arange(len(X)) > 1) * (seed % 4 == 3)
    signs = [everyone] * (seed % 2)
    while len(signs) < 9:  # a part of all samples or of an earlier task, and at times all of it
        parent = [everyone, *signs][rng.integers(len(signs) + 1)]
        kept = rng.random(len(X)) < rng.choice([0.5, 0.8, 0.95, 1])
        signs.append(parent * (kept | (np.arange(len(X)) < 2)))
    count, disjoint = [(1, False), (40, False), (9, True), (30, True)][seed // 3]
    assert_nothing_is_lost(search_of(X, count, disjoint, equal == "strict", batches), signs)


@EQUAL
@pytest.mark.parametrize("seed", range(6))
def test_many_resamples_whose_pairs_are_regrouped_lose_no_pair(seed, equal):
    rng = np.random.default_rng(seed)
    X, _ = awkward_study(seed, [40, 130, 280][seed % 3], 150)
    if seed >= 3:
        X = X + rng.normal(0, 0.01, X.shape)  # no ties
    everyone = np.where(np.arange(len(X)) % 5 < 2, 1, -1)
    resamples = everyone * (rng.random((30, len(X))) < 0.9)
    inner = resamples[:10].repeat(2, axis=0) * (rng.random((20, len(X))) < 0.9)
    assert_nothing_is_lost(search_of(X, 5, True, equal == "strict"), [*resamples, *inner])


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("seed", range(8))
def test_the_tie_break_among_perfect_pairs_loses_none(seed, missing):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6, 400)).round(seed % 3) + rng.normal(size=400).round() * (seed % 2)
    X[rng.random(X.shape) < missing] = np.nan
    everyone = np.repeat([1, -1], 3)
    signs = [everyone, everyone * [0, 1, 1, 1, 1, 0]]
    assert_nothing_is_lost(search_of(X, 5, seed < 4, strict=seed % 4 == 0), signs)


@pytest.mark.parametrize("seed", range(8))
def test_folds_of_which_only_some_have_perfect_pairs_lose_none(seed):
    rng = np.random.default_rng(seed)
    everyone = np.repeat([1, -1], 10)
    X = rng.normal(size=(20, 300)) + np.outer(everyone, rng.normal(0, 1 + seed % 2, 300))
    everyone[[0, 10]] *= -1  # two wrong labels, which only some folds leave out
    signs = everyone * (rng.random((24, 20)) < 0.7)
    assert_nothing_is_lost(search_of(X.round(seed % 3), 5, seed < 4, strict=seed % 4 == 0), signs)


def test_a_class_of_one_among_hundreds():
    X, _ = awkward_study(0, 600, 110)
    assert_nothing_is_lost(search_of(X, 5, True, False), [np.where(np.arange(600) == 7, 1, -1)])


def test_a_lost_bet_on_the_floor_is_made_good():
    # Forty fair pairs (a, b) and (c, d) set the floor; then twenty perfect (b, c) knock them out.
    a, b, c, d = np.arange(80).reshape(20, 4).T
    X = np.tile(np.transpose([[3, 1, -1, -1], [2, 2, 0, 0], [1, 1, 1, 1], [0, 2, 2, 2]]), 20)
    given = np.hstack([[a, b], [c, d]] * 5 + [[b, c], [a[::2], a[1::2]]]).T
    search = replace(search_of(X, 30, True, False), given=given)
    found = next(scan(search, np.array([[1, 1, -1, -1]]), np.zeros(1, bool)))
    assert list(found.delta) == [1] * 20 + [0] * 10


@EQUAL
@pytest.mark.parametrize("seed", range(10))
def test_labellings_of_several_blocks_or_hundreds_of_samples(seed, equal):
    X, _ = awkward_study(seed, *[(30, 700), (1200, 25)][seed % 2])
    if seed % 5 == 0:
        X = X.round(1)  # a tie or two in most pairs
    rng = np.random.default_rng(seed)
    firsts = rng.random((8, len(X))) < rng.choice([0.2, 0.5, 0.7], (8, 1))
    firsts[:, :2] = True, False
    firsts[4:] = rng.permuted(firsts[[0] * 4], axis=1)
    separate = [rs.top_pairs(X, first, n=1, equal=equal).delta[0] for first in firsts]
    assert list(top_deltas(X, firsts, equal=equal)) == separate
