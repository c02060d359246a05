"""What the speed of the pair methods is measured against: a plain scan, and a linear SVM."""

import numba
import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def linear_svm() -> Pipeline:
    """scikit-learn's linear SVM on all genes, standardised."""
    return make_pipeline(StandardScaler(), SVC(kernel="linear"))


@numba.njit(parallel=True)
def _top_deltas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    genes = len(first)
    best = np.zeros(genes)
    for turn in numba.prange(genes):
        # Long and short rows alternate, so that the threads get equal work.
        i = turn // 2 if turn % 2 == 0 else genes - 1 - turn // 2
        top = 0.0
        for j in range(i + 1, genes):
            in_first = in_second = 0
            for sample in range(first.shape[1]):
                in_first += first[i, sample] < first[j, sample]
            for sample in range(second.shape[1]):
                in_second += second[i, sample] < second[j, sample]
            top = max(top, abs(in_first / first.shape[1] - in_second / second.shape[1]))
        best[i] = top
    return best


def textbook_scan(X: pd.DataFrame, y: pd.Series) -> float:
    """The top Δ of the first sample's class against the rest, by one loop per pair and class."""
    values, first = X.to_numpy(np.float64), (y == y.iloc[0]).to_numpy()
    return _top_deltas(*(np.ascontiguousarray(values[rows].T) for rows in (first, ~first))).max()
