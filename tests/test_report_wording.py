"""A report's rule and methods stand on their own, and messages suit their numbers."""

import re

import numpy as np
import pandas as pd
import pytest
from test_report import Parsed, no_figures, noise  # noqa: F401

import ranksig as rs
from ranksig.cli.parser import main
from ranksig.reporting.origins import atypical_findings
from ranksig.reporting.page import rule_blocks

pytestmark = pytest.mark.usefixtures("no_figures")


def test_a_validation_names_its_missing_genes_and_gives_its_references():
    study = rs.simulate_survival(120, 40)
    model = rs.PairRisk(20).fit(study.X[:60], study.y[:60])
    new = study.X[60:].drop(columns=model.genes_[:2])
    page = rs.report(model, new, study.y[60:], new_samples=True)
    assert f"2 were not measured ({', '.join(model.genes_[:2])})" in page.methods
    assert "training mean" in page.methods and "unchanged" not in page.methods
    assert [each.split()[0] for each in page.references] == ["Cox", "Harrell", "Kaplan"]
    assert "The table of pairs" in page.html and "X lacks" not in page.html
    assert all(line.endswith(".") for line in model.describe().splitlines())


def test_a_weighted_rule_is_a_table_and_every_citation_is_listed():
    X, y = noise(classes=3)
    model = rs.PairLogistic(max_genes=6, calibrate=False).fit(X, y)
    page = rs.report(model, X, y, cv=3)
    weights = [block for block in rule_blocks(model.describe()) if hasattr(block, "columns")][1]
    expected = model.weights_.droplevel(0).loc[weights.index, weights.columns]
    np.testing.assert_allclose(weights.astype(float), expected, rtol=1e-5)
    assert "mean vote</th>" in page.html and "of the 15 pairs" in page.html
    assert '<tr><td class="number">0</td>' not in page.html
    years = set(re.findall(r"(\d{4})\)", page.methods))
    assert years == {re.search(r"\d{4}", each)[0] for each in page.references}
    assert all(each in Parsed(page.html).text for each in page.references)
    assert page.methods.count("24 samples") == 1 and "laboratory" not in page.methods


def separable(samples=60):
    y, X = np.arange(samples) % 3, np.random.default_rng(0).normal(8, 1, (samples, 12))
    X[np.arange(samples), y] += 8
    X = pd.DataFrame(X).add_prefix("g").add_prefix("s", axis=0)
    return X, pd.Series(np.array([*"abc"])[y], X.index, name="kind")


def test_max_error_on_the_command_line_and_a_threshold_that_declines_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = separable()
    X.T.to_csv("x.csv")
    y.to_csv("y.csv")
    fit = "fit x.csv --labels y.csv --model logistic --max-genes 6 --cv 2 -o rule.json --max-error"
    assert main(f"{fit} 0.001".split()) == 1
    assert main(f"{fit} 0.2".split()) == 0
    rule = rs.load_rule("rule.json")
    assert rule.max_error == 0.2 and rule.describe().startswith("No sample is declined")
    unsure = X * 0 + np.random.default_rng(1).normal(8, 1, X.shape)
    assert "unclassified" not in rule.predict(unsure, check=False)


def test_a_reject_option_learns_within_batches():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    batch = np.where(np.arange(200) % 10 == 0, 1 - y, y)
    X = rng.normal(8, 1, (200, 30)) + np.outer(2 * batch - 1, np.r_[[4, -4] * 5, [0] * 20])
    model = rs.RejectOption(rs.KTSP(k=3), max_error=0.15)
    assert model.fit(X, y).reached_[0] > 0.9  # the batch passes for the class
    with pytest.warns(rs.RanksigWarning, match="Every sample is unclassified"):
        model.fit(X, y, batch=batch)
    X[:, 10:16] += np.outer(2 * y - 1, [3, -3] * 3)
    assert model.fit(X, y, batch=batch).score(X, y) > 0.95


def test_one_pair_does_not_work():
    golub = rs.datasets.load("golub")
    model = rs.KTSP(k=3).fit(golub)
    check = rs.check_transfer(model, golub.X.drop(columns=model.genes_[0]))
    assert any("Of 3 pairs, 1 does not work" in finding for finding in check.findings)


def test_one_atypical_sample_is_not_set_against_a_rate():
    golub = rs.datasets.load("golub")
    model = rs.KTSP(k=9).fit(golub)
    rng = np.random.default_rng(0)
    odd = pd.DataFrame(rng.permuted(golub.X.to_numpy(), axis=1), columns=golub.X.columns)
    assert "1 in 20" in atypical_findings(model, odd)[0]
    assert "1 in 20" not in atypical_findings(model, odd[model.is_atypical(odd)][:1])[0]
