"""The atypical flag, the reject option, and the neighbour models' probabilities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

import ranksig as rs


def draw(n, shift, seed, classes=2):
    y, X = np.arange(n) % classes, np.random.default_rng(seed).normal(size=(n, 30))
    for code in range(classes):
        X[y == code, 5 * code : 5 * code + 5] += shift
    return X + np.linspace(5, 6, 30), y


def reloaded(model, folder):
    rs.save_rule(model, folder / "rule.json")
    return rs.load_rule(folder / "rule.json")


@pytest.mark.parametrize("model", [rs.PairLogistic(calibrate=False), rs.KNN()], ids=str)
def test_an_unseen_class_is_atypical_one_sample_at_a_time_and_after_saving(model, tmp_path):
    (X, y), (new, kind) = draw(120, 4, 0, classes=4), draw(800, 4, 1, classes=4)
    model = reloaded(model.fit(X[y < 3], y[y < 3]), tmp_path)
    flags = model.explain(new)["atypical"].to_numpy(bool)
    assert flags[kind < 3].mean() < 0.08 and flags[kind == 3].mean() > 0.5
    assert_equal([model.is_atypical(np.exp(new[[at]]))[0] for at in range(8)], flags[:8].tolist())
    new[:, ::4] = np.nan
    assert model.is_atypical(new[kind < 3]).mean() < 0.1


def test_a_typed_rule_cannot_tell_what_is_atypical():
    rule, sample = rs.make_rule("if a > b then ALL, else AML"), {"a": 2, "b": 1}
    assert rule.is_atypical(sample).isna().all() and "atypical" not in rule.explain(sample)


def test_the_error_of_the_calls_is_near_max_error_with_signal():
    new, truth = draw(2000, 1, 99)
    models = [rs.RejectOption(rs.KTSP(k=9), max_error=0.1).fit(*draw(200, 1, s)) for s in range(6)]
    codes = np.array([model.calls(new).codes for model in models])
    assert (
        0.03 < (codes != truth)[codes >= 0].mean() < 0.12 < 1 - models[0].model_.score(new, truth)
    )
    assert (codes >= 0).mean() > 0.3


def test_nothing_is_called_on_noise_even_with_replicates(tmp_path):
    X, y = draw(40, 0, 0)
    with pytest.warns(rs.RanksigWarning, match="Every sample is unclassified"):
        model = rs.RejectOption(rs.KNN()).fit(
            np.tile(X, (3, 1)), np.tile(y, 3), np.arange(120) % 40
        )
    assert {*reloaded(model, tmp_path).predict(X)} == {"unclassified"} and model.score(X, y) == 0


@pytest.mark.parametrize(
    "inner", [rs.KTSP(k=9), rs.KNN(5), LogisticRegression(max_iter=1000)], ids=str
)
def test_cross_validation_counts_what_predict_gives(inner, tmp_path):
    (X, y), train, test = draw(400, 0.8, 0), np.arange(200), np.arange(200, 400)
    model = rs.RejectOption(inner, max_error=0.08)
    result = rs.cross_validate(model, X, y, cv=(train, test))
    calls = model.fit(X[train], y[train]).predict(X[test])
    called = calls != "unclassified"
    assert 0 < called.mean() < 1 and result.predictions["call"].tolist() == calls.tolist()
    shares = [called.mean(), (calls == y[test])[called].mean()]
    assert_allclose(result.summary["estimate"][:2], shares)
    wilson = binomtest((calls == y[test]).sum(), called.sum()).proportion_ci(method="wilson")
    assert_allclose(result.summary.loc["accuracy of the calls", ["low", "high"]], wilson)
    assert_equal((model.explain(X[test])["status"] != "unclassified").to_numpy(), called)
    if hasattr(inner, "predict_proba"):
        assert_allclose(result.probabilities, model.predict_proba(X[test]))
    if hasattr(inner, "decide"):
        assert_frame_equal(reloaded(model, tmp_path).explain(X), model.explain(X))


def test_the_accuracy_of_the_calls_allows_for_each_folds_threshold():
    model, (X, y) = rs.RejectOption(rs.KTSP(k=9), max_error=0.15), draw(110, 0.8, 0)
    result = rs.cross_validate(model, X, y, cv=5)
    share, low, _ = result.summary.loc["accuracy of the calls"]
    size = 110 * result.share_called / (2 * 2.2)
    assert_allclose(share - low, 1.96 * np.sqrt(low * (1 - low) / size), rtol=1e-4)
    assert rs.cross_validate(model, X, y, cv=3).summary[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize("model", [rs.KNN(), rs.SubsetKNN(2)], ids=str)
def test_neighbor_probabilities_agree_with_the_call_and_hold(model, shift, tmp_path):
    (new, truth), gaps = draw(900, shift, 99, classes=3), []
    for seed in range(3):
        model.fit(*draw(120, shift, seed, classes=3))
        stated, calls = model.predict_proba(new), model.predict(new)
        assert_equal(stated.argmax(axis=1), calls)
        assert_allclose(stated.sum(axis=1), 1)
        gaps.append(stated.max(axis=1).mean() - (calls == truth).mean())
    assert abs(np.mean(gaps)) < 0.08
    assert_allclose(reloaded(model, tmp_path).predict_proba(new), stated)


def test_an_inner_fold_may_hold_one_class():
    X, y = draw(12, 5, 0)
    assert rs.RejectOption(rs.TSP(), max_error=0.2, cv=12).fit(X, y).reached_[0] > 0
