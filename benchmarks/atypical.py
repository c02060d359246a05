"""How often ordinary samples, an unseen class and another platform are marked atypical.

Each class of a set is left out in turn. The model is trained on three quarters of the other
samples, and the last quarter are the ordinary ones. Shares are averaged over classes, then sets.

Usage: python benchmarks/atypical.py FILE.npz ...   (each holds X and y, with three classes or more)
       python benchmarks/atypical.py --platforms COLUMN TRAIN.npz OTHER.npz ...
       (each holds X and symbols; the labels are COLUMN of TRAIN.samples.tsv)
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import ranksig as rs
from ranksig.core.training import training_data

MODELS = {"PairLogistic": rs.PairLogistic(calibrate=False), "KTSP(k=9)": rs.KTSP(k=9)}


def unseen_classes(path):
    with np.load(path) as arrays:
        X, y = arrays["X"], arrays["y"]
    data, classes = training_data(X, y, False), np.unique(y)
    folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
    splits = [[rows[y[rows] != c] for rows in folds[at % 4]] for at, c in enumerate(classes)]
    for name, model in MODELS.items():
        fits = model.fit_folds(data, [train for train, _ in splits])
        for fitted, left_out, (train, test) in zip(fits, classes, splits, strict=True):
            fitted.remember_samples(data.table.rows(train), data.labels.rows(train).codes, None)
            flags = fitted.is_atypical(X).fillna(False).to_numpy(bool)
            yield Path(path).stem, name, flags[test].mean(), flags[y == left_out].mean()


def other_platforms(column, *paths):
    tables = {}
    for path in paths:
        with np.load(path) as arrays:
            table = pd.DataFrame(arrays["X"], columns=arrays["symbols"])
        table = table.iloc[:, np.argsort(-table.mean().to_numpy())]  # a symbol's brightest probe
        tables[Path(path).stem] = table.loc[:, ~table.columns.duplicated()]
    shared = sorted(set.intersection(*(set(table) for table in tables.values())) - {""})
    y = pd.read_csv(Path(paths[0]).with_suffix(".samples.tsv"), sep="\t")[column].dropna()
    home = Path(paths[0]).stem
    train, tables[home] = (tables[home].loc[y.index[start::2], shared] for start in (0, 1))
    for name, model in MODELS.items():
        model.fit(train, y[train.index], groups=False)
        for cohort, table in tables.items():
            yield cohort, name, model.is_atypical(table[model.genes_]).mean()


if __name__ == "__main__":
    if sys.argv[1] == "--platforms":
        rows, shares = list(other_platforms(*sys.argv[2:])), ["atypical"]
    else:
        rows = [row for path in sys.argv[1:] for row in unseen_classes(path)]
        shares = ["ordinary", "unseen"]
    table = pd.DataFrame(rows, columns=["set", "model", *shares]).pivot_table(
        shares, "set", "model"
    )
    if "unseen" in shares:
        table.loc["mean"] = table.mean()
    print((100 * table).round(1).to_string())
