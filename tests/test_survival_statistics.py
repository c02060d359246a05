"""Harrell's C, curves, Cox models and tests agree with R's survival, and are honest on noise."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ranksig as rs
from ranksig.core.training import survival_data
from ranksig.evaluate.cox_baselines import PenalisedCox, lasso_weights, ridge_weights, risk_sets

R_SCRIPT = """
library(survival)
d <- read.csv("patients.csv")
d$high <- d$call == "high risk"
say <- function(name, x) cat(name, format(x, digits = 15), "\\n")
ratio <- function(fit) c(summary(fit)$conf.int[1, -2], summary(fit)$coefficients[1, 5])
fit <- concordance(Surv(time, event) ~ risk + strata(batch), d, reverse = TRUE)
say("c_index", c(fit$concordance, fit$var))
say("log_rank", survdiff(Surv(time, event) ~ high + strata(batch), d)$pvalue)
say("high", ratio(coxph(Surv(time, event) ~ high + strata(batch), d)))
say("score", ratio(coxph(Surv(time, event) ~ scale(risk) + strata(batch), d)))
known <- na.omit(d)
without <- coxph(Surv(time, event) ~ age + grade + strata(batch), known)
with <- coxph(Surv(time, event) ~ scale(risk) + age + grade + strata(batch), known)
say("added", c(ratio(with), 2 * (with$loglik[2] - without$loglik[2])))
d$w <- if (max(d$batch)) 1 - ave(d$high, d$batch) else 1
curve <- survfit(Surv(time, event) ~ 1, d[d$high, ], w, conf.type = "log-log")
curve$n.risk <- survfit(Surv(time, event) ~ 1, d[d$high, ])$n.risk
for (part in c("n.risk", "surv", "lower", "upper")) say(part, curve[[part]])
penalised <- Surv(time, event) ~ ridge(g1, g2, g3, theta = 20, scale = FALSE) + strata(batch)
say("ridge", coef(coxph(penalised, d, ties = "breslow")))
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("batches", [1, 3])
def test_against_r(batches, tmp_path):
    study = rs.simulate_survival(260, 100, hazard_ratio=1.8)
    y = study.y.assign(time=study.y["time"].round())  # ties, and events at time 0
    X, new, batch = study.X[100:], y[100:], np.arange(160) % batches
    assert (new["event"] & (new["time"] == 0)).any()
    result = rs.validate_risk(rs.PairRisk(10).fit(study.X[:100], y[:100]), X, new, batch=batch)
    clinical = study.samples[100:].assign(grade=np.resize(["I", "II", "II", "III"], 160))
    clinical = clinical.assign(age=clinical["age"].mask(np.arange(160) % 20 == 0))
    table = result.predictions.join([clinical, X[["g1", "g2", "g3"]]]).assign(batch=batch)
    table.astype({"event": int}).to_csv(tmp_path / "patients.csv")
    (tmp_path / "check.R").write_text(R_SCRIPT)
    lines = subprocess.check_output(["Rscript", "check.R"], cwd=tmp_path, text=True).splitlines()
    in_r = {name: pd.to_numeric(rest, errors="coerce") for name, *rest in map(str.split, lines)}

    added, curve = result.added_value(clinical[::-1]), result.curves.loc["high risk"]
    at_risk = risk_sets(survival_data(X, new)[1], batch)
    ours = {
        "c_index": [result.c_index, result.influence @ result.influence],
        "log_rank": [result.log_rank_p],
        "high": result.hazard_ratios.iloc[0],
        "score": result.hazard_ratios.iloc[1],
        "added": [*added.hazard_ratios.iloc[0], added.chi_square],
        "n.risk": curve["at_risk"],
        "surv": curve["survival"],
        "lower": curve["low"],
        "upper": curve["high"],
        "ridge": next(ridge_weights(X.to_numpy()[:, :3], new["event"].to_numpy(), at_risk, [20])),
    }
    for name, expected in in_r.items():
        assert_allclose(ours.pop(name), expected, rtol=1e-4, err_msg=name)
    assert not ours and added.left_out == 8


def test_the_lasso_meets_the_optimality_conditions_of_statsmodels_likelihood():
    from statsmodels.duration.hazard_regression import PHReg

    data, follow_up = survival_data(rs.simulate_survival(80, 120))
    values = data.table.values - data.table.values.mean(axis=0)
    at_risk = risk_sets(follow_up, data.table.batch_codes)
    *_, weights = lasso_weights(values, follow_up.event, at_risk, [20, 14, 10])
    gradient = PHReg(follow_up.time, values, follow_up.codes).score(weights)
    assert 3 < np.count_nonzero(weights) < 60
    assert_allclose(gradient[weights != 0], 10 * np.sign(weights[weights != 0]), rtol=0.02)
    assert abs(gradient[weights == 0]).max() < 10.2


def test_noise_fools_the_training_patients_and_no_one_else():
    rows = []
    for seed in range(12):
        study = rs.simulate_survival(160, 300, hazard_ratio=1, random_state=seed)
        X, y = study.X[:80], study.y[:80]
        model = rs.PairRisk().fit(X, y)
        tested = rs.validate_risk(model, study.X[80:], study.y[80:])
        folds = rs.cross_validate(model, X, y, cv=5)
        rows.append([model.score(X, y), folds.c_index, tested.c_index, tested.log_rank_p < 0.05])
    training, cross_validated, new, significant = np.mean(rows, axis=0)
    assert training > 0.75 and abs(cross_validated - 0.5) < 0.06 and abs(new - 0.5) < 0.04
    assert significant <= 0.25
    with pytest.raises(ValueError, match="was trained on"):
        rs.validate_risk(model, study)
    for ask in (lambda: folds.log_rank_p, lambda: folds.hazard_ratios):
        with pytest.raises(ValueError, match="Pooled folds"):
            ask()
    assert "p =" not in str(folds) + rs.plot.kaplan_meier(folds).get_title("left")


def test_copies_of_a_patient_add_no_evidence():
    study = rs.simulate_survival(160, 100)
    model, X, y = rs.PairRisk().fit(study.X[:80], study.y[:80]), study.X[80:], study.y[80:]
    once = rs.validate_risk(model, X, y)
    thrice = rs.validate_risk(model, pd.concat([X] * 3), pd.concat([y] * 3))
    assert_allclose([*thrice.estimate, thrice.log_rank_p], [*once.estimate, once.log_rank_p])


def test_a_group_without_events_or_patients_gives_no_hazard_ratio():
    study = rs.simulate_survival(200, 100)
    model, X, y = rs.PairRisk().fit(study.X[:100], study.y[:100]), study.X[100:], study.y[100:]
    high = model.predict(X) > model.cutoff_
    separated = rs.validate_risk(model, X, y.assign(event=y["event"] & high))
    assert separated.hazard_ratios.iloc[0].isna().all() and separated.log_rank_p < 0.001
    for result in (
        rs.validate_risk(model, X[high], y[high]),
        rs.validate_risk(model, X, y, batch=high),
    ):
        assert np.isnan(result.log_rank_p) and "not estimable" in str(result)
    with pytest.raises(ValueError, match="cannot be told apart"):
        separated.added_value(study.samples.assign(months=12 * study.samples["age"]))


def test_compare_sets_the_score_beside_penalised_cox():
    study = rs.simulate_survival(240, 80)
    noise = rs.PairRisk(genes=study.X.columns[40:])
    comparison = rs.compare({"pairs": rs.PairRisk(), "noise": noise}, study, cv=5)
    table, p_values = comparison.table, comparison.against("pairs")["p_value"]
    assert table.index.tolist() == ["pairs", "noise", "ridge Cox", "lasso Cox"]
    assert (table["c_index"].drop("noise") > 0.6).all()
    assert p_values["noise"] < 0.05 < p_values["ridge Cox"]
    assert "(ridge Cox, lasso Cox)" in comparison.methods and "lasso Cox" in str(comparison)


def test_the_cox_baselines_read_counts_as_log_cpm():
    study, rng = rs.simulate_survival(80, 100), np.random.default_rng(0)
    depths = rng.lognormal(0, 0.5, (80, 1))
    counts = rng.poisson(50 * depths * 2 ** (study.X - study.X.mean()))
    log_cpm = np.log2(1e6 * counts / counts.sum(axis=1, keepdims=True) + 1)
    risks = [PenalisedCox().fit(X[:60], study.y[:60]).predict(X[60:]) for X in (counts, log_cpm)]
    assert_allclose(*risks, atol=1e-6)
