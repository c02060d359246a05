"""Every way of sharing out work gives the result of one thread."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache

import joblib
import numba
import pytest
from numpy.testing import assert_equal
from sklearn.linear_model import RidgeClassifier

import ranksig as rs
from ranksig.core.parallel import progress, spread, thread_count, threaded, worker_count
from ranksig.core.training import training_data

STUDY = rs.simulate([100, 70], 100)  # folds large enough for Dask to treat them as data
X, y = STUDY.X.round(1), STUDY.y
TRAINS = [train for train, _ in rs.ModuloFolds(8).split(X)]


def held_out(model):
    return rs.cross_validate(model, X, y, cv=5).predictions.to_csv()


JOBS = {
    "search": lambda: rs.search_subsets(X, y, keep=30, exhaustive=3).head(99).to_csv(),
    "markers": lambda: rs.marker_genes(X, y).to_csv(),
    "k-TSP folds": lambda: [
        model.pairs_.to_csv() for model in rs.KTSP().fit_folds(training_data(X, y), TRAINS)
    ],
    "k-TSP held out": lambda: held_out(rs.KTSP()),
    "subsets held out": lambda: held_out(rs.SubsetKNN(3, keep=30)),
    "scikit-learn held out": lambda: held_out(RidgeClassifier()),
    "permutations": lambda: rs.permutation_test(X, y, n=200).null,
}


def run(name):
    return JOBS[name]()


@cache
def expected(name):
    with pytest.MonkeyPatch.context() as patch:
        use_threads(patch, 1)
        return run(name)


def use_threads(patch, count):
    patch.setattr(numba.config, "NUMBA_NUM_THREADS", count)
    patch.setattr(numba, "get_num_threads", lambda: count)


@pytest.mark.parametrize("name", JOBS)
def test_the_number_of_threads_changes_nothing(name, monkeypatch):
    use_threads(monkeypatch, 3)
    assert thread_count() == 3
    assert_equal(run(name), expected(name))


def test_fitting_from_several_threads_at_once():
    names = [*JOBS] * 2
    with ThreadPoolExecutor(4) as pool:
        assert_equal(list(pool.map(run, names)), [expected(name) for name in names])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_fitting_in_forked_processes_after_the_parent_has_fitted():
    results = [expected(name) for name in JOBS]
    run("search")  # with threads
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        assert_equal(list(pool.map(run, JOBS, timeout=300)), results)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("name", ["search", "k-TSP held out", "permutations"])
def test_the_multiprocessing_backend_equals_one_thread(name):
    wanted = expected(name)
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        assert_equal(run(name), wanted)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", [1, 2], ids=["threads", "joblib"])
def test_an_interrupt_stops_nested_work(n_jobs, monkeypatch):
    use_threads(monkeypatch, 2)
    steps = []

    def step(number):
        steps.append(number)
        if number == (0, 3):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.02)

    def fold(number):
        return list(spread(step, [(number, i) for i in range(500)]))

    with joblib.parallel_config("threading", n_jobs=n_jobs), pytest.raises(KeyboardInterrupt):
        list(spread(fold, range(4)))
    time.sleep(0.1)
    done = len(steps)
    time.sleep(0.2)
    assert len(steps) == done < 400


def test_progress_bars_stay_out_of_logs(capsys, monkeypatch):
    monkeypatch.setattr("ranksig.core.parallel.tqdm", dict)
    assert progress("work", 1)["disable"]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "disable" not in progress("work", 1)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    for name in JOBS:
        expected(name)  # compiles, so that the workers find the kernels on disk
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # On a busy machine, importing ranksig can keep a worker from answering for a long time.
    waits = "comm.timeouts.connect", "comm.timeouts.tcp", "deploy.lost-worker-timeout"
    patient = {f"distributed.{wait}": "300s" for wait in waits}
    with (
        pytest.importorskip("dask").config.set(patient),
        distributed.LocalCluster(n_workers=2, preload=["ranksig"], **options) as local,
        local.get_client() as client,
    ):
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("name", [name for name in JOBS if name != "markers"])
def test_a_cluster_equals_one_thread(client, name):
    before = tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        assert_equal(run(name), expected(name))
    assert tasks_done(client) > before


def test_a_worker_starts_no_threads_of_its_own(client):
    def threads_used(_):
        inner = {*threaded(lambda _: threading.get_ident(), range(8))}
        inner |= {*spread(lambda _: threading.get_ident(), range(8))}
        return inner == {threading.get_ident()}, thread_count(), worker_count()

    with joblib.parallel_config(backend="dask"):
        assert worker_count() == 2
        assert set(spread(threads_used, range(4))) == {(True, 1, 1)}


@pytest.mark.parametrize("name", ["search", "subsets held out", "permutations"])
def test_a_worker_killed_mid_run_changes_nothing(client, name, tmp_path):
    from distributed import WorkerPlugin

    class DiesOnce(WorkerPlugin):
        "The first worker to finish a task ends abruptly, before it can hand in the result."

        def transition(self, key, start, finish, **details):
            if start == "executing":
                try:
                    (tmp_path / "died").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.wait_for_workers(2, timeout=300)
    client.register_plugin(DiesOnce(), name="dies")
    with joblib.parallel_config(backend="dask"):
        assert_equal(run(name), expected(name))
    assert (tmp_path / "died").exists()
