"""What every benchmark needs: a data set by name, a time, and a peak of memory."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import psutil

import ranksig as rs


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """X and y of a published set, or of a made-up one such as `noise_100x2000`.

    `noise` is normal values and `zeros` is counts that are about 85% zero. Both are float32, with
    two classes that mean nothing; `noise_100x2000x5` has five. `weak` is like a
    microarray study: correlated genes, classes of unequal size, and a small shift in a few genes.
    A seed may follow, as in `weak_127x12625x5_1`.
    """
    kind, shape, seed = [*name.split("_"), "0", "0"][:3]
    if kind not in ("noise", "zeros", "weak"):
        golub = name == "golub_subtype"
        study = rs.datasets.load("golub").labelled("subtype") if golub else rs.datasets.load(name)
        return study.X, study.y
    samples, genes, classes = [*map(int, shape.split("x")), 2][:3]
    rng = np.random.default_rng(int(seed))
    if kind == "weak":
        return _weak_study(samples, genes, classes, rng)
    means = rng.lognormal(-2.5, 1.5, genes)
    values = np.empty((samples, genes), np.float32)
    for row in values:
        row[:] = rng.normal(size=genes) if kind == "noise" else rng.poisson(means)
    return pd.DataFrame(values, copy=False), pd.Series(np.arange(samples) % classes)


def _weak_study(
    samples: int, genes: int, classes: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.Series]:
    sizes = np.cumsum(np.linspace(2, 1, classes))
    y = np.searchsorted(sizes / sizes[-1], (np.arange(samples) + 0.5) / samples)
    loadings = rng.normal(0, 0.6, (20, genes)) * (rng.random((20, genes)) < 0.1)
    shifts = rng.normal(0, 0.5, (classes, genes)) * (rng.random((classes, genes)) < 0.02)
    values = rng.normal(size=(samples, genes)) + rng.normal(size=(samples, 20)) @ loadings
    values = (values + shifts[y]) * rng.lognormal(-0.7, 0.3, genes) + rng.normal(7, 1.5, genes)
    return pd.DataFrame(values), pd.Series(y)


def best_time(call: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest of some runs, in seconds on the clock. With two or more, none is compiling."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def peak_memory(function: Callable[..., Any], name: str) -> tuple[float, float, float]:
    """The peak MB of `function(*load(name))` in a fresh process: above the input, and in all.

    The third figure is the seconds that it took.

    The function must be importable (`functools.partial` is fine). It is first run on a corner of
    the table, so that compiling is not counted above the input.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak_memory, function, name).result()


def _peak_memory(function: Callable[..., Any], name: str) -> tuple[float, float, float]:
    X, y = load(name)
    corner = y.groupby(y).cumcount().to_numpy() < 10
    function(X.iloc[corner, :40], y[corner])
    process, finished = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    # The system's own high-water mark would include the peak of reading the file.
    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.003):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        seconds = best_time(lambda: function(X, y), 1)
    finally:
        finished.set()
        watcher.join()
    return (peak - before) / 1e6, peak / 1e6, seconds
