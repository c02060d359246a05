"""Does a reject option keep to its error, and do probabilities hold as often as they say?

Each study has 100 genes, of which 10 for each class but the first are shifted. The model that is
fitted to it is tested on 1,000 new samples.

With --intervals, each study is cross-validated instead, to see how often the confidence interval of
the accuracy of the calls covers the accuracy of that model's calls of new samples.

Usage: python benchmarks/reject_option.py [--studies N] [--seed S] [--models NAME ...] [--intervals]
"""

import warnings
from argparse import ArgumentParser
from itertools import product

import numpy as np
import pandas as pd

import ranksig as rs

MODELS = {
    "KTSP": rs.KTSP(k=9),
    "PairLogistic": rs.PairLogistic(genes_per_class=8),
    "1-NN": rs.KNN(1),
    "SubsetKNN": rs.SubsetKNN(3, keep=64),
}
DESIGNS = {  # class shares, shift in standard deviations, share of labels drawn at random
    "noise": ([0.5, 0.5], 0, 0),
    "noise, 80/20": ([0.8, 0.2], 0, 0),
    "weak": ([0.5, 0.5], 0.7, 0),
    "strong": ([0.5, 0.5], 1.2, 0),
    "three classes": ([0.5, 0.3, 0.2], 1.2, 0),
    "10% wrong labels": ([0.5, 0.5], 1.5, 0.2),
}
SIZES, MAX_ERROR, NEW = (50, 150), 0.05, 1000
INTERVAL_CELLS = [  # a design, and a max_error at which its models make some calls
    ("noise", 0.4),
    ("weak", 0.3),
    ("strong", 0.15),
    ("strong", 0.05),
    ("three classes", 0.3),
    ("10% wrong labels", 0.15),
]


def draw(n, design, rng):
    shares, shift, random_share = DESIGNS[design]
    y = rng.choice(len(shares), n, p=shares)
    X = rng.normal(size=(n, 100)) + np.linspace(5, 6, 100)
    for code in range(1, len(shares)):
        X[y == code, code::10] += shift
    return X, np.where(rng.random(n) < random_share, rng.choice(len(shares), n, p=shares), y)


def one_study(model, n, design, rng):
    "Sums that are pooled over the studies, and the stated probability and outcome of each call."
    (X, y), (new, truth) = draw(n, design, rng), draw(NEW, design, rng)
    careful = rs.RejectOption(model, max_error=MAX_ERROR).fit(X, y, groups=False)
    calls, right = careful.calls(new).codes, careful.model_.predict(new, check=False) == truth
    called = calls >= 0
    row = {
        "called": called.mean(),
        "wrong": (called & ~right).mean(),
        "all wrong": 1 - right.mean(),
    }
    row["error"] = row["wrong"] / row["called"] if called.any() else 0
    stated = careful.predict_proba(new).max(axis=1) if hasattr(careful, "predict_proba") else np.nan
    return row, pd.DataFrame({"stated": stated, "right": right})


def one_interval(model, n, design, max_error, rng):
    "A study's confidence limits for the accuracy of the calls, and the true accuracy."
    (X, y), (new, truth) = draw(n, design, rng), draw(5 * NEW, design, rng)
    careful = rs.RejectOption(model, max_error=max_error)
    calls = careful.fit(X, y, groups=False).calls(new).codes
    if (calls < 0).all():
        return np.nan, np.nan, np.nan
    _, low, high = rs.cross_validate(careful, X, y, groups=False).summary.loc[
        "accuracy of the calls"
    ]
    return low, high, (calls == truth)[calls >= 0].mean()


def report_intervals(options):
    rows = {}
    for name, (cell, (design, max_error)), n, study in product(
        options.models, enumerate(INTERVAL_CELLS), SIZES, range(options.studies)
    ):
        rng = np.random.default_rng([options.seed, cell, n, study])
        rows[name, design, max_error, n, study] = one_interval(
            MODELS[name], n, design, max_error, rng
        )
    found = pd.DataFrame(rows).dropna(axis=1)
    low, high, true = (found.iloc[at] for at in range(3))
    table = pd.DataFrame(
        {"covers": true.between(low, high), "too high": true < low, "width": high - low}
    )
    table.index.names = ["model", "design", "max_error", "n", "study"]
    print("Percent of the studies that had an interval, and whose final model made calls.")
    for keys in table.index.names[:4], "model":
        cells = table.groupby(keys, sort=False)
        print((100 * cells.mean()).round(1).assign(studies=cells.size()).to_string())


def report_errors(options):
    rows, calls = [], []
    for name, design, n in product(options.models, DESIGNS, SIZES):
        rng = np.random.default_rng([options.seed, n])
        keys = {"model": name, "design": design, "n": n}
        for _ in range(options.studies):
            row, each = one_study(MODELS[name], n, design, rng)
            rows.append(keys | row)
            calls.append(each.assign(**keys))
    table = pd.DataFrame(rows).groupby(["model", "design", "n"], sort=False).mean()
    table["pooled error"] = table.pop("wrong") / table["called"]
    calls = pd.concat(calls, ignore_index=True).dropna()
    table["stated - right"] = (
        (calls["stated"] - calls["right"]).groupby([calls[key] for key in keys]).mean()
    )
    print("Percent. A study's `error` is 0 without calls; `pooled error` is of all studies' calls.")
    print((100 * table).round(1).to_string())
    if len(calls):
        part = pd.cut(calls["stated"], [0, 0.6, 0.7, 0.8, 0.9, 0.97, 1]).rename("probability")
        curve = calls.groupby([part, "model"], observed=True)[["stated", "right"]].mean()
        print((100 * curve).unstack().swaplevel(axis=1).sort_index(axis=1).round(1).to_string())


if __name__ == "__main__":
    warnings.simplefilter("ignore", rs.RanksigWarning)
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--intervals", action="store_true")
    options = parser.parse_args()
    (report_intervals if options.intervals else report_errors)(options)
