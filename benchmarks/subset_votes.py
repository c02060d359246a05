"""How many subsets should vote in SubsetKNN? Held-out results, with the search redone in each fold.

Run `python benchmarks/subset_votes.py`. It takes a few minutes, and downloads the data sets once.
"""

import numpy as np
import pandas as pd
from measure import load
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

import ranksig as rs
from ranksig.core.training import training_data

SETS = [
    "tan_colon",
    "tan_dlbcl",
    "tan_leukemia1",
    "tan_lung1",
    "tan_srbct",
    "tan_dlbcl6",
    "tan_breast",
    "christensen_methylation",
    "bhattacharjee_203x1543",
    "yeoh_248x2526",
]
VOTERS = [1, 5, 11, 25, 51, 101, 251]


def held_out_calls(X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Each sample's call in five stratified folds, by each number of voters and by 1-NN."""
    calls = pd.DataFrame(None, np.arange(len(X)), [*VOTERS, "all genes"], object)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    data, trains = training_data(X, y), [train for train, _ in folds]
    searches = rs.SubsetKNN(n_subsets=max(VOTERS), calibrate=False).fit_folds(data, trains)
    for (_, test), model, knn in zip(
        folds, searches, rs.KNN().fit_folds(data, trains), strict=True
    ):
        best = model.subsets_
        for voters in VOTERS:  # the best few are the head of the best many, so one search serves
            model.subsets_ = best.head(voters)
            calls.loc[test, voters] = model.predict(X.iloc[test])
        calls.loc[test, "all genes"] = knn.predict(X.iloc[test])
    return calls


if __name__ == "__main__":
    results = {name: (y, held_out_calls(X, y)) for name in SETS for X, y in [load(name)]}
    for measure in accuracy_score, balanced_accuracy_score:
        table = pd.DataFrame(
            {
                name: {voters: 100 * measure(y, calls[voters]) for voters in calls}
                for name, (y, calls) in results.items()
            }
        ).T
        table.loc["mean"] = table.mean()
        print(f"\n{measure.__name__} in percent, by voting quartets\n{table.round(1).to_string()}")
