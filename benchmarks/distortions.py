"""How often distorted tables are refused, sound ones are not, and training samples are known.

Usage: python benchmarks/distortions.py FILE.npz ...   (each holds X, y, genes and samples)
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import ranksig as rs
from ranksig.core.distortion import DistortedTableError

MODELS = {
    "3 pairs": rs.KTSP(k=3),
    "9 pairs": rs.KTSP(k=9),
    "logistic": rs.PairLogistic(calibrate=False),
}


def refused(model, X):
    try:
        model.gene_table(X)
    except DistortedTableError:
        return True
    return False


def changed(X, rng):
    "Sound and distorted versions of a table."
    logged = np.log2(X.clip(lower=1)) if X.max().max() > 100 else X
    return {
        "sound": X,
        "other platform": logged + rng.normal(0, logged.stack().std() / 2, X.shape[1]),
        "log ratios": logged - logged.mean(),
        "log2": logged,
        "inverted": -X,
        "Ct": (36 - logged + logged.stack().quantile(0.05)).clip(upper=40) - 0.01,
        "z-scored": ((X - X.mean()) / X.std()).fillna(0),
    }


def trials(path, rng):
    with np.load(path) as arrays:
        X = pd.DataFrame(arrays["X"], columns=arrays["genes"]).astype(float)
        y = pd.Series(arrays["y"])
    X = X.loc[:, ~X.columns.duplicated()].iloc[:, :: 1 + X.shape[1] // 1500]
    y = y[y.isin(y.value_counts().index[:3])].groupby(y).head(40)
    train, test = (X.loc[y.index[start::2]] for start in (0, 1))
    versions = changed(test, rng)
    models = {name: model.fit(train, y, groups=False) for name, model in MODELS.items()}
    pairs = models["3 pairs"].pairs_[["gene_a", "gene_b"]].to_numpy().tolist()
    for k in 1, 3:
        models[f"typed, {k}"] = rs.make_rule(pairs[:k], then="A", otherwise="B")
    for name, model in models.items():
        for genes, columns in [("all genes", X.columns), ("rule's genes", model.genes_)]:
            for change, table in versions.items():
                table = table[columns]
                singles = [refused(model, table[at : at + 1]) for at in range(min(6, len(table)))]
                one_class = table[y[table.index] == y.iloc[0]]
                yield name, genes, f"{change}: table", refused(model, table)
                yield name, genes, f"{change}: one class", refused(model, one_class)
                yield name, genes, f"{change}: one sample", np.mean(singles)
            for part, table in [("training", train), ("held out", test)]:
                seen = model.has_seen(np.arcsinh(table[columns]).set_axis(table.index + 10**6))
                yield name, genes, f"{part}: seen", seen.fillna(False).mean()
                yield name, genes, f"{part}: not seen", (~seen).fillna(False).mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    rows = [(Path(path).stem, *row) for path in sys.argv[1:] for row in trials(path, rng)]
    table = pd.DataFrame(rows, columns=["set", "model", "genes", "case", "share"])
    table["share"] = 100 * table["share"].astype(float)
    print(table.pivot_table("share", "case", ["genes", "model"]).round(1).to_string())
    wrong = table["case"].str.match("sound|other|log|training: not|held out: seen")
    print(table[wrong & (table["share"] > 0)].to_string(index=False))
    missed = table["case"].isin(["inverted: table", "z-scored: table"]) & (table["share"] == 0)
    missed = table[missed & (table["genes"] == "all genes") & table["model"].isin(MODELS)]
    print(missed.groupby("case")["set"].unique().map(", ".join).to_dict())
