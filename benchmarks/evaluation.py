"""What do PairLogistic, resampling and permutations cost, beside a linear SVM or a textbook scan?

Run `python benchmarks/evaluation.py`, or name the data sets after it.
"""

import sys

import pandas as pd
from baselines import linear_svm, textbook_scan
from measure import best_time, load

import ranksig as rs

SETS = [*(f"weak_127x12625x5_{seed}" for seed in (1, 2, 3)), "tan_cancers", "golub_subtype"]
RATIOS = [  # a job, what it is measured against, and the target
    ("PairLogistic fit", "SVM fit", 4),
    ("PairLogistic cross-validation", "SVM cross-validation", 2),
    ("100 resamples, KTSP(k=9)", "textbook scan", 4),
    ("100 resamples, KTSP()", "textbook scan", 4),
    ("1,000 permutations", "textbook scan", 7),
]


def jobs(X: pd.DataFrame, y: pd.Series) -> dict:
    return {
        "textbook scan": lambda: textbook_scan(X, y),
        "SVM fit": lambda: linear_svm().fit(X, y),
        "PairLogistic fit": lambda: rs.PairLogistic().fit(X, y),
        "SVM cross-validation": lambda: rs.cross_validate(linear_svm(), X, y),
        "PairLogistic cross-validation": lambda: rs.cross_validate(rs.PairLogistic(), X, y),
        "1,000 permutations": lambda: rs.permutation_test(X, y, n=1000),
        "100 resamples, KTSP(k=9)": lambda: rs.stability(rs.KTSP(k=9), X, y, n=100),
        "100 resamples, KTSP()": lambda: rs.stability(rs.KTSP(), X, y, n=100),
        "compare, KTSP()": lambda: rs.compare(rs.KTSP(), X, y),
        "report, PairLogistic": lambda: rs.report(rs.PairLogistic(), X, y),
    }


def seconds(name: str) -> dict[str, float]:
    X, y = load(name)
    rs.permutation_test(X.iloc[:, :200], y, n=9)  # these compile
    rs.compare(rs.KTSP(), X.iloc[:, :200], y, repeats=1)
    quick = ("textbook scan", "SVM fit", "PairLogistic fit")
    return {what: best_time(job, 3 if what in quick else 1) for what, job in jobs(X, y).items()}


def main(names: list[str]) -> None:
    times = pd.DataFrame([seconds(name) for name in names], names)
    ratios = {
        f"{job} / {base}": [*times[job] / times[base], target] for job, base, target in RATIOS
    }
    table = pd.DataFrame(ratios, [*names, "target, at most"]).T
    print(f"Seconds\n{times.T.round(2).to_string()}\n\nRatios\n{table.round(1).to_string()}")


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
