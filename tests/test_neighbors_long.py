"""Long searches: limits, the progress bar, interrupts and checkpoints."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import ranksig as rs
from ranksig.core.parallel import worker_count
from ranksig.neighbors import checkpoint, run
from ranksig.neighbors.engine import scan
from ranksig.neighbors.plan import make_plan

X, y = np.random.default_rng(0).normal(size=(40, 300)), np.arange(40) % 3
SWEEP = {"size": 3, "exhaustive": 3, "keep": 50}
SCRIPT = """
import sys, numpy as np, ranksig as rs
from ranksig.neighbors import checkpoint
from ranksig.neighbors.engine import scan
sys.stderr.isatty = lambda: True
checkpoint.SAVE_EVERY, scan.BLOCK_SECONDS = 0, 0.01
X, y = np.random.default_rng(0).normal(size=(40, int(sys.argv[1]))), np.arange(40) % 3
rs.search_subsets(X, y, size=3, exhaustive=3, keep=50, checkpoint=sys.argv[2])
"""


@contextmanager
def searching(genes, path):
    "A search in another process, once it has saved some of its sweep over triples."
    shown = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    command = [sys.executable, "-c", SCRIPT, str(genes), path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=shown) as process:
        try:
            while position(path) < [4, 200]:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def position(path):
    "The stage and the bases done in it."
    if not path.exists():
        return [0, 0]
    with np.load(path) as saved:
        return saved["position"].tolist()[:2]


def assert_same(one, other):
    assert_frame_equal(one.head(10**6), other.head(10**6))


def test_a_killed_search_resumes_where_it_was(tmp_path, monkeypatch):
    path, expected, starts = tmp_path / "search.npz", rs.search_subsets(X, y, **SWEEP), []
    with searching(300, path):
        pass
    stage, bases = position(path)
    assert stage == 4

    monkeypatch.setattr(run, "scan", lambda *job: starts.append(job[-1]) or scan.scan(*job))
    for _ in "resumed", "finished already":
        assert_same(rs.search_subsets(X, y, checkpoint=path, **SWEEP), expected)
        assert starts == [bases]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_a_long_search_shows_the_time_left_and_can_be_interrupted(tmp_path):
    path, shown = tmp_path / "search.npz", b""
    with searching(2500, path) as process:  # 2.6 billion triples
        while b" left" not in shown:
            more = process.stderr.read1()
            assert more
            shown += more
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert b"Searching subsets" in shown
    assert position(path)[0] == 4


def test_a_search_can_be_interrupted_after_every_block(tmp_path, monkeypatch):
    def one_block(*job):
        for step in scan.scan(*job):
            yield step
            raise KeyboardInterrupt

    small, expected, stops = X[:, :9], rs.search_subsets(X[:, :9], y, keep=4, exhaustive=3), 0
    monkeypatch.setattr(run, "scan", one_block)
    while stops < 200:
        try:
            found = rs.search_subsets(small, y, keep=4, exhaustive=3, checkpoint=tmp_path / "c")
            break
        except KeyboardInterrupt:
            stops += 1
    assert 50 < stops < 200
    assert_same(found, expected)


def test_late_blocks_change_nothing(monkeypatch):
    expected = rs.search_subsets(X[:, :70], y, keep=20)
    monkeypatch.setattr(scan, "BLOCK_SECONDS", -1)
    assert_same(rs.search_subsets(X[:, :70], y, keep=20), expected)


@pytest.mark.parametrize(
    "change",
    [
        {"X": X[:, :20] + np.eye(40, 20) * 1e-9},
        {"y": np.roll(y, 1)},
        {"groups": np.arange(40) // 2},
        {"batch": np.arange(40) // 20},
        {"genes": range(19)},
        {"size": 3},
        {"keep": 11},
        {"order": "balanced"},
        {"scale": "standardize"},
        {"exhaustive": 3},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_checkpoint_of_another_search_is_refused(tmp_path, change):
    search = {"X": X[:, :20], "y": y, "keep": 10, "checkpoint": tmp_path / "search.npz"}
    rs.search_subsets(**search)
    saved = search["checkpoint"].read_bytes()
    with pytest.raises(ValueError, match="other data or with other settings"):
        rs.search_subsets(**search | change)
    assert search["checkpoint"].read_bytes() == saved


def test_the_checkpoint_of_another_release_is_refused(tmp_path, monkeypatch):
    np.savez(tmp_path / "unmarked.npz", format=2, fingerprint="0" * 64, position=[2, 0, 0])
    with monkeypatch.context() as earlier:
        earlier.setattr(checkpoint, "RELEASE", "0.0.1")
        rs.search_subsets(X[:, :9], y, checkpoint=tmp_path / "earlier.npz")
    for name in "unmarked.npz", "earlier.npz":
        with pytest.raises(ValueError, match="another release"):
            rs.search_subsets(X[:, :9], y, checkpoint=tmp_path / name)


@pytest.mark.parametrize("save_every", [0, 1000])
def test_a_full_disk_loses_no_search(tmp_path, monkeypatch, save_every):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(checkpoint, "SAVE_EVERY", save_every)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(checkpoint.CheckpointWarning, match="No space left") as warned:
        found = rs.search_subsets(X[:, :9], y, checkpoint=tmp_path / "c")
    assert len(warned) == 1
    assert_same(found, rs.search_subsets(X[:, :9], y))


def test_max_hours_covers_all_folds():
    rough = 1e-11 * 40**2 * make_plan(2, 64, 2, "correct").effort(40, 300) / worker_count() / 3600
    model = rs.SubsetKNN(2, max_hours=5 * rough).fit(X, y)
    with pytest.raises(ValueError, match=r"Each of these (40|160) searches .* raise max_hours"):
        rs.cross_validate(model, X, y, cv="loo")


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_an_interrupt_stops_a_cross_validation():
    script = """
import numpy as np, ranksig as rs
X, y = np.random.default_rng(0).normal(size=(40, 2500)), np.arange(40) % 2
rs.cross_validate(rs.SubsetKNN(2), X[:, :9], y, cv=2, repeats=1)
print(flush=True)
rs.cross_validate(rs.SubsetKNN(3, exhaustive=3), X, y, cv=5, repeats=1)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            # The searches would take minutes; the limit leaves room for a busy machine.
            assert b"KeyboardInterrupt" in process.communicate(timeout=15)[1]
        finally:
            process.kill()


def test_a_path_that_is_no_checkpoint_is_refused_and_kept(tmp_path):
    path = tmp_path / "search.npz"
    path.touch()  # as mktemp leaves it
    rs.search_subsets(X[:, :9], y, checkpoint=str(path))
    for content in path.read_bytes()[:-99], b"gene,value\n":
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a search's checkpoint, or is damaged"):
            rs.search_subsets(X[:, :9], y, checkpoint=path)
        assert path.read_bytes() == content
    for wrong in tmp_path, tmp_path / "absent" / "search.npz":
        with pytest.raises(ValueError, match="folder"):
            rs.search_subsets(X[:, :9], y, checkpoint=wrong)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((5001, 10), {}, "roughly .* limit is 5,000 samples"),
        ((20, 12_600), {"exhaustive": 4}, r"1.1e\+15 subsets .* roughly .* raise max_hours"),
        ((20, 12_600), {"size": 99, "exhaustive": 99, "max_hours": np.inf}, "years"),
        ((20, 12_600), {"size": 10**9}, "at most 100"),
        ((20, 2000), {"keep": 10**6}, "at most 100,000"),
        ((20, 2000), {"max_hours": 1e-9}, "raise max_hours"),
    ],
)
def test_a_search_past_the_limits_is_refused(shape, options, message):
    with pytest.raises(ValueError, match=message):
        rs.search_subsets(np.zeros(shape), np.arange(shape[0]) % 2, **options)


def test_the_estimate_counts_what_a_search_tries(tmp_path):
    expected = rs.estimate_search(X[:, :50], y, **SWEEP)
    rs.search_subsets(X[:, :50], y, checkpoint=tmp_path / "c", **SWEEP)
    with np.load(tmp_path / "c") as saved:
        assert saved["position"][2] == expected.subsets + 50 * (len(y) // 3)  # singles weigh more
    assert f"{expected.subsets:,} subsets" in repr(expected)
