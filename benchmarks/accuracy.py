"""Held-out accuracy of the pair models beside standard classifiers, on the same five folds.

python benchmarks/accuracy.py [NAME ...]

The baselines get the usual transform, learnt inside each fold. The design of PairLogistic was
chosen on these sets, so its accuracy here is optimistic.
"""

import sys

import pandas as pd

import ranksig as rs
from ranksig.evaluate.baselines import Baseline

# The built-in samples are also in the published sets. The cohorts are for survival and transfer.
LEFT_OUT = ("golub", "medulloblastoma", "dlbcl_lenz", "breast_")
MODELS = {
    "linear SVM": Baseline("linear SVM"),
    "elastic net": Baseline("elastic net"),
    "PairLogistic": rs.PairLogistic(),
    "KTSP": rs.KTSP(),
}


def accuracies(name: str, models: dict = MODELS) -> dict[str, float]:
    study = rs.datasets.load(name)
    row = {"classes": study.y.nunique()}
    for label, result in rs.compare(models, study, cv=5, baselines=False).results.items():
        row |= {label: 100 * result.accuracy, f"{label} genes": result.n_genes}
    return row


if __name__ == "__main__":
    names = sys.argv[1:] or [name for name in rs.datasets.names() if not name.startswith(LEFT_OUT)]
    table = pd.DataFrame.from_dict({name: accuracies(name) for name in names}, orient="index")
    summary = {
        "mean": table.mean(),
        "median": table.median(),
        "mean, many classes": table.query("classes > 2").mean(),
    }
    print(pd.concat([table, pd.DataFrame(summary).T]).round(1).to_string(na_rep=""))
