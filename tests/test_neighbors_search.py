"""The subset search and the markers against `ranksig.textbook`, on data chosen to be awkward."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from pandas.testing import assert_frame_equal
from reference import published_set, reference_path, reference_set

import ranksig as rs
from ranksig.neighbors.engine import pruning, scan
from ranksig.neighbors.engine.coarse import coarse_prune
from ranksig.neighbors.engine.lists import make_lists
from ranksig.neighbors.engine.scores import Best, arrange, error_prices, score_subsets
from ranksig.neighbors.engine.tiles import make_tiles
from ranksig.textbook.marker_scores import correct_samples, distances_to_others
from ranksig.textbook.subset_search import beam_search, sample_margins, subset_score


def batch_parts(X, y, groups, batch):
    "The samples of each batch that holds two classes or more; the others are not scored."
    X = pd.DataFrame(X)
    members = [np.ones(len(y), bool)] if batch is None else [batch == b for b in np.unique(batch)]
    return [(X[rows], y[rows], groups[rows]) for rows in members if len(set(y[rows])) > 1]


def score_within(parts, genes, k=1):
    "The number correct in each class, balanced accuracy within batches, and the margin."
    correct, balanced, margins = Counter(), 0, []
    for X, y, groups in parts:
        distances = distances_to_others(X, genes, groups)
        right, classes = correct_samples(distances, y, k), np.unique(y)
        margins += sample_margins(distances, y).tolist()
        correct.update(y[right].tolist())
        for members in (right[y == name] for name in classes):
            balanced += Fraction(int(members.sum()) * len(y), len(members) * len(classes))
    return correct, balanced, np.round(np.mean(margins), 9)


def brute_force(X, y, groups, widths, exhaustive=2, order="correct", batch=None):
    "The textbook's beam search, as the rows of `as_rows`."
    parts = batch_parts(X, y, groups, batch)

    def score(genes):
        if batch is not None:
            correct, balanced, margin = score_within(parts, genes)
            return balanced, correct.total(), margin
        count, shares, margin = subset_score(parts[0][0], y, genes, groups)
        return (count, shares, margin) if order == "correct" else (shares, count, margin)

    def row(genes):
        correct, _, margin = score_within(parts, genes)
        return (genes, *(correct[name] for name in np.unique(y)), margin)

    # A beam that keeps every pair tries every triple.
    beams = (X.shape[1] ** 2, *widths[1:]) if exhaustive == 3 else widths
    kept = beam_search(range(X.shape[1]), score, beams)
    return {size: [*map(row, kept[size][:width])] for size, width in enumerate(widths, start=2)}


def as_rows(found, y):
    columns = ["genes", *np.unique(y).tolist(), "margin"]
    return {size: list(table[columns].itertuples(False, None)) for size, table in found.items()}


def with_missing(X, rng):
    X = np.where(rng.random(X.shape) < 0.08, np.nan, X)
    X[:, 3], X[2] = np.nan, np.nan
    return X


AWKWARD = {
    "plain": lambda X, rng: X,
    "float32": lambda X, rng: X.astype(np.float32),
    "floored": lambda X, rng: X.clip(0.3),
    "one decimal": lambda X, rng: X.round(1),
    "whole numbers": lambda X, rng: X.round(),
    "mostly zero": lambda X, rng: rng.poisson(np.exp(X - 3)) / 1024,  # so not read as raw counts
    "duplicated samples": lambda X, rng: X[rng.integers(0, 1 + len(X) // 3, len(X))],
    "duplicated genes": lambda X, rng: X[:, rng.integers(0, 5, X.shape[1])],
    "constant genes": lambda X, rng: np.where(rng.random(X.shape[1]) < 0.8, 7.0, X),
    "all constant": lambda X, rng: X * 0,
    "large offsets": lambda X, rng: X.round(1) + 10.0 ** rng.integers(0, 15, X.shape[1]),
    "far clusters": lambda X, rng: X + 1e7 * rng.integers(0, 3, X.shape),
    "closer than float32": lambda X, rng: X.round() + 1e-9 * rng.integers(0, 3, X.shape),
    "near ties": lambda X, rng: (2 * X).round() * (1 + 1e-6 * rng.normal(size=X.shape)),
    "every width": lambda X, rng: X * 10.0 ** rng.integers(-30, 30, X.shape[1]),
    "underflowing": lambda X, rng: X * 10.0 ** rng.integers(-166, -158, X.shape[1]),
    "huge": lambda X, rng: X * 1e148,
    "missing values": with_missing,
    "missing values and ties": lambda X, rng: with_missing(X.round(), rng),
    "far clusters in some genes": lambda X, rng: (
        X + 1e7 * rng.integers(0, 3, X.shape) * (rng.random(X.shape[1]) < 0.2)
    ),
}


def awkward_data(kind, seed, genes):
    rng = np.random.default_rng([seed, list(AWKWARD).index(kind)])
    n, classes = rng.choice([5, 15, 16, 31, 32, 47, 70]), rng.integers(2, 6)
    y = rng.choice(classes, n, p=rng.dirichlet(np.full(classes, 0.7)))
    y[:2] = 0, 1
    X = rng.normal(size=(n, genes)) + rng.normal(size=(classes, genes))[y] * rng.choice([0, 1, 3])
    groups = rng.permutation(n) // rng.choice([1, 1, 3])
    return AWKWARD[kind](X, rng), y, groups


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", AWKWARD)
def test_search_equals_brute_force(kind, seed):
    X, y, groups = awkward_data(kind, seed, genes=[14, 30, 70][seed])
    order, exhaustive = ["correct", "balanced"][seed % 2], 3 if seed == 0 else 2
    options = {"order": order, "exhaustive": exhaustive}
    found = rs.search_subsets(X, y, keep=(9, 5), groups=groups, **options)
    assert as_rows(found, y) == brute_force(X, y, groups, (9, 5, 64), **options)


@pytest.mark.parametrize("seed", range(3, 7))
@pytest.mark.parametrize("kind", AWKWARD)
def test_pruning_is_sound_at_any_depth_and_cut_off(kind, seed, monkeypatch):
    X, y, groups = awkward_data(kind, seed, genes=150)
    samples = arrange(X.astype(float), pd.factorize(y)[0], groups)
    tiles, prices = make_tiles(samples), error_prices(samples, balanced=seed % 2 == 1)
    base = np.sort(np.random.default_rng(seed).choice(150, 1 + seed % 3, replace=False))
    added = np.setdiff1d(np.arange(150), base)
    subsets = np.sort(np.column_stack([np.tile(base, (len(added), 1)), added])).astype(np.int32)
    wrong, margins = score_subsets(samples, subsets)
    costs = dict(zip(map(tuple, subsets), wrong @ prices, strict=True))
    for depth in 2.0, 5.0, float(len(y)):
        lists = make_lists(samples)._replace(depths=np.full(2, depth))
        monkeypatch.setattr(pruning, "make_lists", lambda _, lists=lists: lists)
        for keep in 1, 10, 100, 1000:
            best = Best.empty(len(base) + 1, prices, keep).merged(subsets, wrong, margins)
            lists.depths[:] = depth
            _, left, least = pruning.prune(
                samples, tiles, best, base[None].astype(np.int32), np.array([0])
            )
            assert {*map(tuple, best.subsets)} <= {*map(tuple, left)}
            assert (least <= [costs[genes] for genes in map(tuple, left)]).all()
            if kind == "plain" and keep == 10:
                assert len(left) < 75


@pytest.mark.parametrize("seed", range(7, 10))
@pytest.mark.parametrize("kind", AWKWARD)
def test_coarse_pruning_keeps_every_subset_that_reaches_the_cut_off(kind, seed):
    X, y, groups = awkward_data(kind, seed, genes=600)
    samples = arrange(X.astype(float), pd.factorize(y)[0], groups)
    tiles, prices = make_tiles(samples), error_prices(samples, balanced=seed % 2 == 1)
    bases = np.sort(np.random.default_rng(seed).choice(600, (3, 1 + seed % 3), replace=False))
    starts = np.array([0, 130, 520])
    subsets = np.sort(
        [
            [*base, gene]
            for base, start in zip(bases, starts, strict=True)
            for gene in np.setdiff1d(tiles.genes[start:600], base)
        ]
    )
    wrong, margins = score_subsets(samples, subsets)
    for keep in 1, 10, 100, 300, 600, 900:
        best = Best.empty(subsets.shape[1], prices, keep).merged(subsets, wrong, margins)
        _, left = coarse_prune(samples, tiles, best, bases.astype(np.int32), starts, np.inf)
        good = subsets[wrong @ prices <= best.wrong[-1] @ prices]
        assert {*map(tuple, good)} <= {*map(tuple, left)} <= {*map(tuple, subsets)}


@pytest.mark.parametrize("tied_genes", [0, 800])
def test_coarse_pruning_changes_no_search(tied_genes, monkeypatch):
    rng, stops = np.random.default_rng(0), []
    X, y = rng.normal(size=(70, 2400)) * rng.lognormal(0, 0.4, 2400), np.arange(70) % 4
    X[:, :tied_genes] = X[:, :tied_genes] > 1

    def watched(*arguments):
        stop, subsets = coarse_prune(*arguments)
        stops.append(stop)
        return stop, subsets

    monkeypatch.setattr(scan, "BLOCK_SECONDS", 60)  # so that a slow machine has long blocks too
    monkeypatch.setattr(scan, "coarse_prune", watched)
    found = rs.search_subsets(X, y, size=3)
    assert 1000 < max(stops) < 2400 if tied_genes else max(stops) >= 2400
    monkeypatch.setattr(scan, "coarse_batches", lambda *_: [])
    assert_frame_equal(found.head(1024), rs.search_subsets(X, y, size=3).head(1024))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", AWKWARD)
def test_markers_equal_brute_force(kind, seed):
    X, y, groups = awkward_data(kind, seed, genes=12)
    k = [1, 2, 3][seed]
    batch = np.arange(len(y)) // 24 if len(y) > 40 else np.zeros(len(y))
    found = rs.marker_genes(X, y, k=k, groups=groups, batch=batch)
    for name, table in found.groupby("class"):
        parts, rows = batch_parts(X, y == name, groups, batch), []
        for gene in range(12):
            correct, balanced, margin = score_within(parts, [gene], k)
            keys = (-balanced, -correct.total()) if batch.any() else (-correct.total(), -balanced)
            rows.append(((*keys, -margin, gene), (gene, correct.total(), margin)))
        expected = [row for _, row in sorted(rows)]
        if kind == "underflowing":  # one gene's margin needs no squares, which underflow here
            assert sorted(table["correct"]) == sorted(count for _, count, _ in expected)
            continue
        assert list(table[["gene", "correct", "margin"]].itertuples(False, None)) == expected


@pytest.mark.parametrize("kind", ["plain", "floored", "whole numbers", "missing values and ties"])
def test_search_within_batches_equals_brute_force(kind):
    rng = np.random.default_rng(0)
    y, batch = np.append(rng.integers(0, 3, 45), [0] * 5), np.repeat(np.arange(4), [20, 15, 10, 5])
    X = AWKWARD[kind](rng.normal(size=(50, 25)) + rng.normal(size=(3, 25))[y], rng)
    found = rs.search_subsets(X, y, keep=(9, 5), batch=batch, groups=False)
    assert as_rows(found, y) == brute_force(X, y, np.arange(50), (9, 5, 64), batch=batch)
    assert found.n_samples == 45


@pytest.mark.parametrize("kind", ["plain", "one decimal", "near ties", "large offsets", "floored"])
def test_the_margin_orders_thousands_of_perfect_subsets(kind):
    rng, y = np.random.default_rng(0), np.arange(24) % 2
    X = AWKWARD[kind](rng.normal(size=(24, 80)) + 7 * y[:, None], rng)
    found = rs.search_subsets(X, y, size=3, keep=10, groups=False)
    assert (found[2]["correct"] == 24).all()
    assert as_rows(found, y) == brute_force(X, y, np.arange(24), (10, 64))


def test_gene_names_decide_nothing():
    golub = rs.datasets.load("golub")
    X = golub.X.iloc[:, ::5]
    X = X.loc[:, X.nunique() > 20]  # genes at the floor can tie in their margin too
    renamed = X.set_axis([f"g{len(X.columns) - at:04}" for at in range(len(X.columns))], axis=1)
    new_name = dict(zip(X.columns, renamed.columns, strict=True))
    one, other = (rs.search_subsets(table, golub.y, keep=64)[4].head(10) for table in (X, renamed))
    assert [{*map(new_name.get, genes)} for genes in one["genes"]] == [*map(set, other["genes"])]
    one, other = (rs.marker_genes(table, golub.y).head(100) for table in (X, renamed))
    assert one["gene"].map(new_name).tolist() == other["gene"].tolist()


@pytest.mark.parametrize("order", ["correct", "balanced"])
def test_class_sizes_with_a_huge_common_multiple(order):
    y = np.repeat(np.arange(15), [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47])
    X = np.random.default_rng(0).normal(size=(len(y), 12)).round(1)
    found = rs.search_subsets(X, y, size=3, keep=8, order=order)
    assert as_rows(found, y) == brute_force(X, y, np.arange(len(y)), (8, 64), order=order)


def test_many_constant_genes_tie_by_name():
    rng = np.random.default_rng(0)
    X, y = np.zeros((12, 150)), np.arange(12) % 2
    X[:, [40, 149]] = rng.normal(size=(12, 2)) + np.outer(y, [9, 0])
    found = rs.search_subsets(X, y, keep=(5, 3), groups=False)
    assert as_rows(found, y) == brute_force(X, y, np.arange(12), (5, 3, 64))


def test_the_order_of_genes_and_samples_and_the_class_names_change_nothing():
    study = rs.simulate([20, 9, 9], 150)
    X, y = study.X.round(1), study.y
    shuffled = X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    renamed = y[shuffled.index].map({"A": "z", "B": "y", "C": "x"})
    one, other = rs.search_subsets(X, y, keep=40), rs.search_subsets(shuffled, renamed, keep=40)
    for size in one:
        assert_equal(
            one[size].to_numpy(), other[size][["genes", "correct", *"zyx", "margin"]].to_numpy()
        )


def test_published_lung_subsets():
    X, y, _ = reference_set("bhattacharjee_203x1543")
    expected = pd.read_csv(
        reference_path("expected/bhattacharjee_203x1543_by_margin.tsv"), sep="\t"
    )
    found = rs.search_subsets(X, y, groups=False)
    for size, table in expected.groupby("size"):
        ours = found[size].assign(genes=found[size]["genes"].map(" ".join))
        assert_frame_equal(ours, table.iloc[:, 2:].reset_index(drop=True))


def test_published_lung_frequencies():
    X, y, _ = published_set("bhattacharjee_203x1543")
    # The expected counts come from float32 values, whose rounding decides some near ties.
    found = rs.search_subsets(X.astype(np.float32), y, groups=False)
    assert [found[size]["correct"][0] for size in found] == [183, 191, 198]
    counts = found.frequency.loc[["1814_at", "41325_at", "31791_at"]]
    assert counts[3].tolist() == [292, 119, 94]
    assert counts[2].tolist() == [159, 163, 41]


def test_published_lung_markers():
    X, y, _ = published_set("bhattacharjee_203x1543")
    markers = dict(list(rs.marker_genes(X, y, groups=False).groupby("class")))
    assert markers["SQ"][["gene", "correct"]].iloc[0].tolist() == ["31791_at", 199]
    assert set(markers["COID"].query("correct == 203")["gene"]) == {"40808_at", "36148_at"}
    assert markers["AD"]["correct"].max() == 165
