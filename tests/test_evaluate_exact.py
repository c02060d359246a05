"""The fast evaluations equal plain refitting, and depend on no name, order or thread count."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import ranksig as rs
from ranksig.core import parallel
from ranksig.core.table import as_table
from ranksig.core.training import training_data
from ranksig.evaluate.permutation import shuffles
from ranksig.evaluate.preprocessing import Standardised


def awkward(seed, classes=2):
    """A small table with ties, missing values, two studies or one, and groups or none."""
    rng = np.random.default_rng(seed)
    n, genes = 12 * classes, rng.integers(8, 40)
    y = np.array(list("pqr"))[np.arange(n) % classes]
    values = rng.integers(rng.choice([4, 1000]), size=(n, genes)).astype(float)
    values[:, :3] *= 1 + (y[:, None] == ["p", "q", "r"])
    values[rng.random(values.shape) < rng.choice([0, 0.08])] = np.nan
    X = pd.DataFrame(values, columns=[f"g{i:02}" for i in rng.permutation(genes)])
    if seed % 3 == 0:
        X.index = pd.MultiIndex.from_arrays(
            [X.index // (n // 2), X.index], names=["study", "sample"]
        )
    return X, y, [None, np.arange(n) // 2, None, np.arange(n) % (n // 2)][seed % 4]


MODELS = [
    (rs.TSP(), 2),
    (rs.TSP(select="vote", equal="strict"), 2),
    (rs.KTSP(), 2),
    (rs.KTSP(equal="strict", multiclass="hierarchy"), 3),
    (rs.KTSP(k=3, multiclass="one-vs-rest"), 3),
    (rs.KTSP(max_k=3, multiclass="one-vs-one"), 3),
    (rs.KTSP(k=3, wilcoxon=6), 2),
    (rs.PairLogistic(), 2),
    (rs.KNN(k=3), 3),
    (rs.TunedThreshold(rs.KTSP(k=3), sensitivity=0.8, positive="q", cv=3), 2),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("which", range(len(MODELS)))
def test_folds_equal_refitting(which, seed):
    model, classes = MODELS[which]
    X, y, groups = awkward(5 * which + seed, classes)
    result = rs.cross_validate(model, X, y, groups=groups, cv=["loo", 3, 4][seed])
    data = training_data(X, y, groups)
    for train, test in result.folds.splits:
        # A fold inherits the whole table's tie-break order, so it is cut from the training data.
        codes, scores, undecided = clone(model).fit(data.rows(train)).calls(data.table.rows(test))
        held_out = result.predictions.iloc[test]
        assert_equal(
            held_out["call"].fillna("").tolist(), [[*result.classes, ""][c] for c in codes]
        )
        assert_equal(held_out["undecided"].to_numpy(), undecided)
        assert_allclose(result.scores.to_numpy()[test][codes >= 0], scores[codes >= 0], atol=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_permutations_equal_searching_again(seed):
    X, y, groups = awkward(seed, 2 + seed // 6)
    options = {"equal": ["half", "strict"][seed % 2]}
    test = rs.permutation_test(X, y, n=6, groups=groups, **options)
    for null, codes in zip(
        test.nulls.to_numpy(), shuffles(training_data(X, y, groups), 6), strict=True
    ):
        for code, top in enumerate(null):
            assert top == rs.top_pairs(X, codes == code, n=1, **options)["delta"][0]


def test_a_pipeline_gets_the_figures_that_scikit_learn_gives():
    study = rs.simulate([25, 15], 30, noise=0.6)
    model = make_pipeline(rs.PairFeatures(), LogisticRegression())
    cv = StratifiedKFold(4, shuffle=True, random_state=1)
    result = rs.cross_validate(model, study.X, study.y, cv=cv)
    calls = cross_val_predict(model, study.X, study.y, cv=cv)
    scores = cross_val_predict(model, study.X, study.y, cv=cv, method="decision_function")
    assert_equal(result.predictions["call"].to_numpy(), calls)
    assert_allclose(result.balanced_accuracy, balanced_accuracy_score(study.y, calls))
    folds = [(study.y.iloc[test] == "B", scores[test]) for _, test in result.folds.splits]
    pairs = [ill.sum() * (~ill).sum() for ill, _ in folds]
    assert_allclose(result.auc, np.average([roc_auc_score(*fold) for fold in folds], weights=pairs))


def everything(X, y, groups):
    """Figures of each kind of evaluation, free of class names."""
    models = {"pairs": rs.KTSP(max_k=3)}
    if len(set(y)) == 2:
        models["tuned"] = rs.TunedThreshold(
            rs.KTSP(k=3), specificity=0.8, positive=np.asarray(y)[0], cv=3
        )
    standard = ["linear SVM", "shrunken centroids", "k-NN", "naive Bayes", "tree"]
    stable = rs.stability(rs.KTSP(k=2), X, y, n=8, groups=groups)
    return [
        rs.compare(models, X, y, cv=3, groups=groups, baselines=standard).table,
        rs.permutation_test(X, y, n=30, groups=groups).pairs[["gene_a", "gene_b", "p_value"]],
        stable.pairs[["gene_a", "gene_b", "share"]],
        stable.genes,
    ]


@pytest.mark.parametrize(("seed", "classes"), [(1, 2), (6, 2), (2, 3)])
def test_no_result_depends_on_class_names_gene_order_or_threads(seed, classes, monkeypatch):
    X, y, groups = awkward(seed, classes)
    monkeypatch.setattr(parallel, "thread_count", lambda: 1)
    before = everything(X, y, groups)
    monkeypatch.setattr(parallel, "thread_count", lambda: 3)
    renamed = pd.Series(y).map({"p": 9, "q": 5, "r": 7}).to_numpy()
    for one, other in zip(before, everything(X.iloc[:, ::-1], renamed, groups), strict=True):
        assert_frame_equal(one, other)


def test_folds_on_a_joblib_backend_give_the_same_scores():
    study = rs.simulate(20, 300, noise=0.5)
    for model in [LinearSVC(), rs.TunedThreshold(SVC(), sensitivity=0.8, positive="B", cv=2)]:
        here = rs.cross_validate(model, study.X.to_numpy(), study.y, cv=4)
        with joblib.parallel_config("threading", n_jobs=3):
            there = rs.cross_validate(model, study.X.to_numpy(), study.y, cv=4)
        assert_frame_equal(here.scores, there.scores, check_exact=True)


def test_baselines_standardise_no_gene_whose_squares_underflow_or_overflow():
    X = np.random.default_rng(0).uniform(1, 2, (12, 3))
    genes = Standardised.of(as_table(X * [1e-200, 1, 1]))
    assert_allclose(genes.values, ((X - X.mean(axis=0)) / X.std(axis=0))[:, 1:])
    with pytest.raises(ValueError, match="squares overflow"):
        Standardised.of(as_table(X * 1e200))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("per_class", [2, 6])
def test_baselines_need_no_variance_within_the_classes(per_class):
    y = np.arange(2 * per_class) % 2
    X = np.random.default_rng(0).normal(size=(2, 9))[y]
    assert rs.compare([], X, y, cv=2, groups=False)["shrunken centroids"].correct.all()
