"""What a fresh Python loads for each light task. Libraries take most of a short command's time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import ranksig as rs

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "numba", "llvmlite", "matplotlib", "seaborn"}
HEAVY |= {"statsmodels", "jinja2", "pooch", "joblib"}
FOR_A_MODEL = {"numpy", "pandas", "scipy", "sklearn", "joblib"}
RULES = sorted(Path(__file__).parent.glob("rules_v*/*.json"))
HELP = """
from contextlib import suppress
from ranksig.cli.parser import COMMANDS, main
for name in COMMANDS:
    with suppress(SystemExit):
        main([name, "--help"])
"""


def loaded_by(code, *arguments):
    """The heavy libraries that a new process has loaded after it ran `code`."""
    code += "\nimport json, sys; print(json.dumps([*sys.modules]))"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return HEAVY & set(json.loads(done.stdout.splitlines()[-1]))


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("import ranksig as rs; assert 'KTSP' in dir(rs) and 'roc' in dir(rs.plot)", set()),
        ("from ranksig.cli.parser import main; main([])", set()),
        (HELP, set()),
        ("import ranksig.textbook", {"numpy", "pandas"}),
    ],
)
def test_light_imports(code, libraries):
    assert loaded_by(code) == libraries


PREDICT = """
import sys
import numpy as np, pandas as pd
import ranksig as rs
from ranksig.cli.parser import main

table, *rules = sys.argv[1:]
for rule in rules:
    model = rs.load_rule(rule)
    X = pd.DataFrame(np.random.default_rng(0).lognormal(5, 1, (30, len(model.genes_))))
    X = X.set_axis(model.genes_, axis=1).rename(index="sample{}".format)
    X = X.join(pd.DataFrame({f"other{gene}": X.iloc[:, 0] + gene for gene in range(300)}))
    X.to_csv(table)
    assert main(["predict", rule, table, "--check", "--explain", "--no-check-scale"]) == 0, rule
"""


def test_every_kind_of_rule_is_loaded_and_applied_without_numba_or_matplotlib(tmp_path):
    study = rs.simulate(30, 40)
    rs.save_rule(rs.KNN(scale="rank").fit(study), tmp_path / "knn.json")
    rs.save_rule(rs.TSP().fit(study), tmp_path / "tsp.csv")
    rules = [*RULES, tmp_path / "knn.json", tmp_path / "tsp.csv"]
    assert loaded_by(PREDICT, tmp_path / "table.csv", *rules) == FOR_A_MODEL
