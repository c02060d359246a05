"""Seconds for each public function and command: at its first call ever, and warm.

python benchmarks/interface.py                    # everything
python benchmarks/interface.py --small            # without the large study
python benchmarks/interface.py --only commands    # or functions
python benchmarks/interface.py --cpu              # CPU seconds, for a machine that is busy

Every call has its default options. A function's first call compiles and imports whatever the
functions above it did not. Each command's first call starts with nothing compiled.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial

import pandas as pd

import ranksig as rs

SMALL, LARGE = (40, 2_000), (200, 20_000)
FILES = "table.csv --labels labels.csv"
COMMANDS = {
    "--help": "--help",
    "fit --help": "fit --help",
    "demo": "demo",
    "fit": f"fit {FILES} --out rule.json",
    "predict": "predict rule.json table.csv",
    "export": "export rule.json rule.R",
    "search": f"search {FILES}",
    "course": "course {folder}/course",
}
LARGE_COMMANDS = ["fit", "predict"]
# This repeats the search, whose own row shows what a large study costs.
SMALL_ONLY = {"SubsetKNN.fit"}
NOT_TIMED = {"RanksigWarning", "WeightedPairs", "datasets", "plot", "class_colors"}
Calls = dict[str, Callable]


def fitting(study: rs.Study, survival: rs.Study, made: dict) -> Calls:
    """Reading and fitting. `made` holds each call's result by name, for the calls after it."""
    X, y, (samples, genes) = study.X, study.y, study.X.shape
    tuned = rs.TunedThreshold(rs.KTSP(), sensitivity=0.9, positive="A")
    return {
        "datasets.load": lambda: rs.datasets.load("golub"),
        "datasets.names": rs.datasets.names,
        "simulate": lambda: rs.simulate(samples, genes),
        "simulate_survival": lambda: rs.simulate_survival(samples, genes),
        "write_table": lambda: rs.write_table(X.T.round(3).reset_index(), "table.csv"),
        "read": lambda: rs.read("table.csv", labels="labels.csv"),
        "Study, and showing it": lambda: repr(rs.Study(X, y)),
        "pool": lambda: rs.pool({"a": study, "b": study}),
        "shared_genes": lambda: rs.shared_genes(study, X.iloc[:, ::2]),
        "ranks": lambda: rs.ranks(X),
        "top_pairs": lambda: rs.top_pairs(X, y),
        "TSP.fit": lambda: rs.TSP().fit(X, y),
        "KTSP.fit": lambda: rs.KTSP().fit(X, y),
        "PairFeatures.fit": lambda: rs.PairFeatures().fit(X, y),
        "PairLogistic.fit": lambda: rs.PairLogistic().fit(X, y),
        "TunedThreshold.fit": lambda: tuned.fit(X, y),
        "RejectOption.fit": lambda: rs.RejectOption(rs.KTSP()).fit(X, y),
        "PairRisk.fit": lambda: rs.PairRisk().fit(survival.X[::2], survival.y[::2]),
        "KNN.fit, predict": lambda: rs.KNN().fit(X, y).predict(X),
        "marker_genes": lambda: rs.marker_genes(X, y),
        "estimate_search": lambda: rs.estimate_search(X, y),
        "search_subsets": lambda: rs.search_subsets(X, y),
        "SubsetKNN.fit": lambda: rs.SubsetKNN().fit(X, y),
    }


def using(study: rs.Study, survival: rs.Study, made: dict) -> Calls:
    X, y, model = study.X, study.y, made["KTSP.fit"]
    weights = {"gene_a": ["(intercept)", "a"], "gene_b": [None, "b"], "weight": [-1, 3]}
    batch = [at % 2 for at in range(len(X))]
    return {
        "predict": lambda: model.predict(X),
        "explain": lambda: model.explain(X),
        "save_rule": lambda: rs.save_rule(model, "saved.json"),
        "load_rule": lambda: rs.load_rule("saved.json"),
        "export_rule, R": lambda: rs.export_rule(model, "rule.R"),
        "export_rule, Excel": lambda: rs.export_rule(model, "rule.xlsx"),
        "make_rule": lambda: rs.make_rule("if a > b then x, else y"),
        "make_weighted_rule": lambda: rs.make_weighted_rule(weights, then="A", otherwise="B"),
        "check_transfer": lambda: rs.check_transfer(model, X),
        "delta_by_study": lambda: rs.delta_by_study(model, X, y, batch=batch),
        "cross_validate": lambda: rs.cross_validate(model, X, y),
        "cross_validate, PairLogistic": lambda: rs.cross_validate(rs.PairLogistic(), X, y),
        "cross_validate, PairRisk": lambda: rs.cross_validate(rs.PairRisk(), survival),
        "cross_validate, ModuloFolds": lambda: rs.cross_validate(model, X, y, cv=rs.ModuloFolds()),
        "validate_risk": lambda: rs.validate_risk(
            made["PairRisk.fit"], survival.X[1::2], survival.y[1::2]
        ),
        "permutation_test": lambda: rs.permutation_test(X, y),
        "stability": lambda: rs.stability(model, X, y),
        "compare": lambda: rs.compare(model, X, y),
        "panel_size_curve": lambda: rs.panel_size_curve(rs.PairLogistic(), X, y),
        "report": lambda: rs.report(model, X, y),
    }


def drawing(study: rs.Study, survival: rs.Study, made: dict) -> Calls:
    import matplotlib.pyplot as plt

    def drawn(name: str, *arguments: object) -> None:
        getattr(rs.plot, name)(*arguments)
        plt.gcf().canvas.draw()
        plt.close()

    model, found, result = made["KTSP.fit"], made["search_subsets"], made["cross_validate"]
    three = rs.KTSP(k=3, multiclass="hierarchy").fit(rs.simulate(30, 50, n_classes=3))
    arguments = {
        **dict.fromkeys(["pair", "pairs", "reversal", "votes"], (model, study)),
        **dict.fromkeys(["regions", "subset"], (found, study)),
        **dict.fromkeys(["confusion", "roc", "rejection"], (result,)),
        "accuracy_by_k": (model,),
        "hierarchy": (three,),
        "marker": (made["marker_genes"], study),
        "frequency": (found,),
        "calibration": (made["cross_validate, PairLogistic"],),
        "comparison": (made["compare"],),
        "null": (made["permutation_test"],),
        "stability": (made["stability"],),
        "studies": (made["delta_by_study"],),
        "accuracy_by_panel_size": (made["panel_size_curve"],),
        "kaplan_meier": (made["validate_risk"],),
    }
    return {f"plot.{name}": partial(drawn, name, *given) for name, given in arguments.items()}


def made_up(size: tuple[int, int]) -> rs.Study:
    """A study whose signal is far from perfect. Its labels are written to the current folder."""
    study = rs.simulate(*size, n_pairs=10, subsets=[3], noise=0.4, hint=0.3)
    study.y.to_csv("labels.csv")
    return study


def function_seconds(size: tuple[int, int], clock: Callable[[], float]) -> dict[str, float]:
    studies, made, seconds = (made_up(size), rs.simulate_survival(*size)), {}, {}
    for stage in (fitting, using, drawing):
        for name, call in stage(*studies, made).items():
            if size == SMALL or name not in SMALL_ONLY:
                started = clock()
                made[name] = call()
                seconds[name] = clock() - started
                print(f"{size} {name}: {seconds[name]:.2f}", file=sys.stderr)
    return seconds


def command_seconds(name: str, cache: str, clock: Callable[[], float]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        words = [word.format(folder=folder) for word in COMMANDS[name].split()]
        started = clock()
        subprocess.run(
            [sys.executable, "-m", "ranksig", *words],
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
            check=True,
            capture_output=True,
        )
        return clock() - started


def cpu_clock() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def main(options: argparse.Namespace, folder: str) -> None:
    os.environ |= {"NUMBA_CACHE_DIR": f"{folder}/functions", "MPLBACKEND": "agg"}  # before imports
    warnings.simplefilter("ignore", rs.RanksigWarning)
    clock = cpu_clock if options.cpu else time.perf_counter
    columns = [("first call", SMALL), ("{} × {:,}".format(*SMALL), SMALL)]
    if not options.small:
        columns.append(("{} × {:,}".format(*LARGE), LARGE))
    times: dict[str, dict[str, float]] = {}
    for heading, size in columns:
        times[heading] = {} if options.only == "commands" else function_seconds(size, clock)
        if options.only != "functions":
            made_up(size).X.T.round(3).to_csv("table.csv")
            for name in COMMANDS if size == SMALL else LARGE_COMMANDS:
                times[heading][f"ranksig {name}"] = command_seconds(name, f"{folder}/{name}", clock)
    table = pd.DataFrame(times)
    print(table.to_string(float_format="{:.3f}".format, na_rep=""))
    timed = set(re.findall(r"\w+", " ".join(table.index))) | NOT_TIMED
    if options.only != "commands" and (absent := {*rs.__all__, *rs.plot.__all__} - timed):
        sys.exit(f"These public names have no row: {sorted(absent)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--only", choices=["functions", "commands"])
    parser.add_argument("--cpu", action="store_true")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(parser.parse_args(), folder)
