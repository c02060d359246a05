"""The subset search and the markers against their baselines.

Run `python benchmarks/subsets.py`. Slow parts are run by name: `growth` (ten times the genes and
samples), `weak` (little or no signal), `perfect` (millions of subsets without an error), `models`
(`KNN` and `SubsetKNN`), `triples` (all 611 million of the lung set) and `compile`.
"""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

import numba
import numpy as np
import pandas as pd
from measure import best_time, load, peak_memory
from scipy.spatial import cKDTree
from sklearn.base import BaseEstimator, clone
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import ranksig as rs
from ranksig.core.parallel import thread_count

TARGETS = ["bhattacharjee_102x12600", "tan_cancers", "gordon_lung"]
WEAK = ["weak_127x12625x5", "noise_127x12625x5", "weak_200x20000", "noise_200x20000"]
GROWTH = ["100x2000", "100x20000", "1000x2000"]


@numba.njit(parallel=True)
def plain_loop(values: np.ndarray, codes: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """For each subset and sample, all squared distances into a buffer, then the minimum."""
    n, right = len(codes), np.zeros(len(subsets), np.int64)
    for s in numba.prange(len(subsets)):
        distances = np.empty(n)
        for i in range(n):
            distances[:] = 0
            for gene in subsets[s]:
                row = values[gene]
                value = row[i]
                for j in range(n):
                    distances[j] += (row[j] - value) ** 2
            distances[i] = least = np.inf
            nearest = 0
            for j in range(n):
                if distances[j] < least:
                    least, nearest = distances[j], j
            right[s] += codes[nearest] == codes[i]
    return right


def with_scipy(values: np.ndarray, codes: np.ndarray, subsets: np.ndarray) -> list[int]:
    points = (values[genes].T for genes in subsets)
    return [(codes[cKDTree(p).query(p, 2)[1][:, 1]] == codes).sum() for p in points]


def with_sklearn(values: np.ndarray, codes: np.ndarray, subsets: np.ndarray) -> list[int]:
    fits = (NearestNeighbors(n_neighbors=1).fit(values[genes].T) for genes in subsets)
    return [(codes[fit.kneighbors()[1][:, 0]] == codes).sum() for fit in fits]


def scaled_up(score: Callable, X: pd.DataFrame, y: pd.Series, draw: int) -> float:
    """The seconds that `score` would need for the search to quartets, from a draw of each size."""
    values, codes = np.ascontiguousarray(X.to_numpy(np.float64).T), pd.factorize(y)[0]
    genes, rng = len(values), np.random.default_rng(0)
    counts = {2: math.comb(genes, 2), 3: 1024 * genes, 4: 512 * genes}
    draws = {size: rng.integers(genes, size=(draw, size)) for size in counts}
    return sum(
        best_time(partial(score, values, codes, draws[size]), 2) * count / draw
        for size, count in counts.items()
    )


def search(names: list[str], peers: bool) -> pd.DataFrame:
    rows = {}
    for name in names:
        X, y = load(name)
        expected = rs.estimate_search(X, y).seconds  # compiles too
        megabytes, _, seconds = peak_memory(rs.search_subsets, name)
        plain = scaled_up(plain_loop, X, y, draw=100 + 10**8 // len(X) ** 2)
        rows[name] = row = {"seconds": seconds, "expected": expected, "plain loop, s": plain}
        row["× plain"] = plain / seconds
        if peers:  # these use one core, so we credit them with perfect use of the others
            for peer, score in ("SciPy", with_scipy), ("scikit-learn", with_sklearn):
                row[f"× {peer}"] = scaled_up(score, X, y, draw=50) / thread_count() / seconds
        row["MB above input"] = megabytes
    return pd.DataFrame(rows).T


def against_plain_loop(sets: dict[str, tuple[pd.DataFrame, pd.Series]]) -> pd.DataFrame:
    rs.search_subsets(*load("noise_80x3000x5"), size=2)  # compiles every kernel
    rows = {}
    for name, (X, y) in sets.items():
        seconds = best_time(
            partial(rs.search_subsets, X, y, groups=False), 3 if X.size < 1e6 else 1
        )
        plain = scaled_up(plain_loop, X, y, draw=2 * 10**8 // len(X) ** 2)
        rows[name] = {"seconds": seconds, "plain loop, s": plain, "× plain": plain / seconds}
    return pd.DataFrame(rows).T


def five_classes(signal: float, shared: float, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """127 × 12,625, with class means and eight shared factors of these sizes beside the noise."""
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(5), [19, 36, 23, 17, 32])
    factors = rng.normal(size=(127, 8)) @ rng.normal(size=(8, 12_625)) * shared / 8**0.5
    X = rng.normal(size=(127, 12_625)) + factors + rng.normal(size=(5, 12_625))[y] * signal
    return pd.DataFrame(X * rng.lognormal(0, 0.45, 12_625)), pd.Series(y)


def weak() -> pd.DataFrame:
    """Data on which most of a subset's errors must be proven before it is dropped."""
    sets = {name: load(name) for name in WEAK}
    for seed, (signal, shared) in enumerate([(0, 0.7), (0.2, 0.7), (0.5, 0.7), (0.2, 2)]):
        sets[f"127 × 12,625, signal {signal}, shared {shared}"] = five_classes(signal, shared, seed)
    X, y = five_classes(0.2, 0.7, seed=4)
    sets["as raw intensities"], sets["floored"] = (np.exp(X + 5), y), (X.clip(lower=-0.5), y)
    return against_plain_loop(sets)


def perfect() -> pd.DataFrame:
    """Data on which only the margin separates millions of subsets."""
    golub, sets = rs.datasets.load("golub"), {}
    sets["golub"] = golub.X, golub.y
    for samples, genes in (40, 4000), (100, 3000):
        y = pd.Series(np.arange(samples) % 2)
        noise = np.random.default_rng(0).normal(size=(samples, genes))
        sets[f"all perfect, {samples} × {genes}"] = pd.DataFrame(noise).add(7 * y, axis=0), y
    return against_plain_loop(sets)


def fit_and_folds(model: BaseEstimator, name: str, repeats: int) -> dict[str, float]:
    X, y = load(name)
    return {
        "fit and predict": best_time(lambda: clone(model).fit(X, y).predict(X), repeats),
        "five folds": best_time(partial(rs.cross_validate, model, X, y, cv=5, repeats=1), repeats),
    }


def models() -> pd.DataFrame:
    rs.search_subsets(*load("noise_80x3000x5"), size=2)  # compiles every kernel
    runs = [
        (m, "weak_200x20000", 3) for m in (rs.KNN(), KNeighborsClassifier(1, algorithm="brute"))
    ]
    for name in "golub", "weak_127x12625x5":
        runs += [(rs.SubsetKNN(), name, 1), (rs.SubsetKNN(calibrate=False), name, 1)]
    return pd.DataFrame({f"{run[0]}, {run[1]}": fit_and_folds(*run) for run in runs}).T


def markers() -> pd.DataFrame:
    rows = {}
    for name in TARGETS:
        X, y = load(name)
        ours = best_time(partial(rs.marker_genes, X, y))
        sort = min(best_time(partial(np.argsort, X.to_numpy(), axis)) for axis in (0, 1))
        rows[name] = {"ms": 1000 * ours, "argsort, ms": 1000 * sort, "argsorts": ours / sort}
    return pd.DataFrame(rows).T


def triples() -> pd.DataFrame:
    X, y = load("bhattacharjee_203x1543")
    beam, swept = rs.search_subsets(X, y, size=3)[3], []
    expected = rs.estimate_search(X, y, size=3, exhaustive=3)
    seconds = best_time(lambda: swept.append(rs.search_subsets(X, y, size=3, exhaustive=3)[3]), 1)
    rate = math.comb(X.shape[1], 3) / seconds / thread_count()
    best = swept[0].assign(**{"found by the beam": swept[0]["genes"].isin(beam["genes"])})
    print(f"Expected: {expected} Took {seconds:.0f} s: {rate:,.0f} triples per core and second.")
    hours = math.comb(12_600, 3) / rate / 3600
    print(f"All triples of 12,600 genes at that rate: {hours:.0f} core hours.")
    print(
        f"The beam search found {best['found by the beam'].sum()} of the best {len(best)} triples."
    )
    return best.head(8)


def compiling() -> pd.Series:
    seconds = {}
    for name in "search_subsets", "marker_genes":
        script = (
            "import time, ranksig as rs; s = rs.simulate(30, 100); t = time.perf_counter(); "
            f"rs.{name}(s.X, s.y); print(time.perf_counter() - t)"
        )
        with tempfile.TemporaryDirectory() as cache:
            cold = os.environ | {"NUMBA_CACHE_DIR": cache}
            seconds[name] = float(subprocess.check_output([sys.executable, "-c", script], env=cold))
    return pd.Series(seconds)


PARTS = {
    "search": ("The search to quartets", lambda: search(TARGETS, peers=True)),
    "markers": ("Markers for all classes, against argsort along its faster axis", markers),
    "growth": (
        "Ten times the genes and the samples, on noise and on mostly-zero counts",
        lambda: search([f"{k}_{shape}" for k in ("noise", "zeros") for shape in GROWTH], False),
    ),
    "weak": ("The search where the signal is weak", weak),
    "perfect": ("The search where millions of subsets are perfect", perfect),
    "models": ("The classifiers, in seconds", models),
    "triples": ("Every triple of bhattacharjee_203x1543", triples),
    "compile": ("The first call, in seconds", compiling),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or ["search", "markers"]:
        title, measure = PARTS[part]
        print(f"\n{title} (threads: {thread_count()})", flush=True)
        print(measure().round(2).to_string(), flush=True)
