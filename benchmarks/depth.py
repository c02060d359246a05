"""Does sequencing depth pass for disease? Cross-validated AUC or balanced accuracy on RNA-seq.

python benchmarks/depth.py [--draws N] [--models NAME ...] [--units NAME ...] [--metric auc]
                           [DATA SET or FILE.npz ...]

With random labels, one class keeps a tenth of its reads, and chance is 0.5. The real labels are
scored on the table as it is, and after the same loss of reads in one class. TPM is made with random
gene lengths, which vary a little between samples, and is rounded to two decimals. No units are
declared, but for "not thinned". Each figure is from five-fold cross-validation.
"""

import argparse
import warnings
from itertools import product

import numpy as np
import pandas as pd

import ranksig as rs
from ranksig.core.depth import DepthWarning
from ranksig.core.model import GeneClassifier, commands

USUAL = ["cervical_mirna_counts", "hapmap_rnaseq_counts", "simulated"]
UNITS = ["counts", "TPM", "log TPM", "not thinned"]
CLASSIFIERS = [name for name, kind in commands().items() if issubclass(kind, GeneClassifier)]
MOST_GENES = 5000  # a random draw of the detected genes, so that the subset search stays quick


def load_counts(name: str) -> tuple[np.ndarray, np.ndarray | None]:
    rng = np.random.default_rng(0)
    if name == "simulated":
        means = rng.lognormal(2, 2, 1000) * rng.lognormal(0, 0.3, (60, 1))
        return rng.negative_binomial(3, 3 / (3 + means)), None
    if name.endswith(".npz"):
        with np.load(name) as arrays:
            X, y = arrays["X"], arrays.get("y")
    else:
        study = rs.datasets.load(name)
        X, y = study.X.to_numpy(), study.y.to_numpy()
    detected = rng.permutation(np.flatnonzero(X.any(axis=0)))
    return X[:, detected[:MOST_GENES]].astype(np.int64), y


def in_units(counts: np.ndarray, units: str) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    lengths = rng.lognormal(0, 0.8, counts.shape[1]) * rng.lognormal(0, 0.05, counts.shape)
    tpm = (1e6 * counts / lengths / (counts / lengths).sum(axis=1, keepdims=True)).round(2)
    X = pd.DataFrame({"counts": counts, "log TPM": np.log2(tpm + 1)}.get(units, tpm))
    X.attrs["units"] = "other" if units == "not thinned" else None
    return X


def scores(given: argparse.Namespace, counts: np.ndarray, y: np.ndarray) -> pd.Series:
    found = {}
    for units, name in product(given.units, given.models):
        result = rs.cross_validate(commands()[name](), in_units(counts, units), y, cv=5, repeats=1)
        found[units, name] = getattr(result, given.metric)
    return pd.Series(found)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=USUAL)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--models", nargs="+", default=CLASSIFIERS)
    parser.add_argument("--units", nargs="+", default=UNITS, choices=UNITS)
    parser.add_argument(
        "--metric", default="balanced_accuracy", choices=["balanced_accuracy", "auc"]
    )
    given, rows = parser.parse_args(), {}
    warnings.simplefilter("ignore", DepthWarning)
    for name in given.names:
        (X, y), draws = load_counts(name), []
        for rng in map(np.random.default_rng, range(given.draws)):
            shallow = rng.permutation(len(X)) % 2 == 0
            draws.append(
                scores(given, rng.binomial(X, np.where(shallow, 0.1, 1)[:, None]), shallow)
            )
        rows[name, "random labels"] = pd.DataFrame(draws).mean()
        if y is not None:
            uneven = np.random.default_rng(0).binomial(X, np.where(y == y[0], 0.1, 1)[:, None])
            rows[name, "real labels"] = scores(given, X, y)
            rows[name, "real labels, uneven"] = scores(given, uneven, y)
    print(pd.concat(rows).unstack(sort=False).round(2).to_string())


if __name__ == "__main__":
    main()
