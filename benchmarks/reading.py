"""How long `rs.read` takes beside `pandas.read_csv`. The target is 1.5 times at 60,000 × 1,000.

python benchmarks/reading.py [GENES SAMPLES]

Both use one thread, so the times are CPU seconds, the best of a few runs.
"""

import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ranksig as rs


def write_table(path: Path, rows: int, columns: int, kind: str) -> None:
    """A tab-separated table. Its rows repeat after a hundred, which spares minutes of writing."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(2, 2, (100, 1))
    values = (
        rng.poisson(means, (100, columns)) if kind == "counts" else rng.normal(8, 2, (100, columns))
    )
    if kind == "missing":
        values[rng.random(values.shape) < 0.05] = np.nan
    lines = ["\t".join(map(str, row)).replace("nan", "NA") for row in values.round(3).tolist()]
    with path.open("w") as file:
        print("id", *(f"c{j}" for j in range(columns)), sep="\t", file=file)
        for i in range(rows):
            print(f"r{i}", lines[i % 100], sep="\t", file=file)


def best_time(call: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(call, "gc.enable()", time.process_time, repeats, number=1))


def compare(path: Path, rows: int, columns: int, kind: str, repeats: int) -> dict[str, float]:
    write_table(path, rows, columns, kind)
    samples = (
        [f"r{i}" for i in range(rows)] if rows < columns else [f"c{j}" for j in range(columns)]
    )
    labels = pd.Series(np.arange(len(samples)) % 2, samples)
    theirs = best_time(partial(pd.read_csv, path, sep="\t", index_col=0), repeats)
    ours = best_time(partial(rs.read, path, labels=labels), repeats)
    size = path.stat().st_size / 1e6
    return {"MB": size, "read_csv s": theirs, "rs.read s": ours, "ratio": ours / theirs}


def main(genes: int = 60_000, samples: int = 1_000) -> None:
    cases = {
        f"{genes:,} × {samples:,}, counts": (genes, samples, "counts", 2),
        f"{genes:,} × {samples:,}, decimals": (genes, samples, "decimals", 2),
        f"{genes:,} × {samples:,}, 5% NA": (genes, samples, "missing", 2),
        f"{genes:,} × 50, decimals": (genes, 50, "decimals", 3),
        "5,000 × 40, decimals": (5_000, 40, "decimals", 3),
        f"100 × {genes:,}, genes in columns": (100, genes, "decimals", 1),
    }
    with tempfile.TemporaryDirectory() as folder:
        table = {name: compare(Path(folder, "table.tsv"), *case) for name, case in cases.items()}
    print(pd.DataFrame(table).T.round(2).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
