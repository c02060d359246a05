"""The student's copy of the course, written by an installed wheel."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from run_notebook import run_notebook

from ranksig import textbook

ROOT = Path(__file__).parents[1]
LESSONS = sorted(path.name for path in ROOT.glob("nbs/course/*.ipynb"))
CHECK = r'check\(.*?"([0-9a-f]{6})",?\s*\)'


def cells_of(path, kind):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [
        cell | {"source": "".join(cell["source"])} for cell in cells if cell["cell_type"] == kind
    ]


def text_of(path, kind):
    return "\n".join(cell["source"] for cell in cells_of(path, kind))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The folder of an unpacked wheel."""
    work = tmp_path_factory.mktemp("wheel")
    skipped = shutil.ignore_patterns(".*", "_docs", "_proc", "__pycache__", "*.egg-info", "build")
    shutil.copytree(ROOT, work / "clone", ignore=skipped)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run(
        [sys.executable, "-c", build], cwd=work / "clone", check=True, capture_output=True
    )
    with zipfile.ZipFile(next(work.glob("*.whl"))) as archive:
        archive.extractall(work / "installed")
    return work / "installed"


@pytest.fixture(scope="module")
def course(wheel):
    folder = wheel.parent / "my course"
    subprocess.run([sys.executable, "-m", "ranksig", "course", folder], cwd=wheel, check=True)
    return folder


def test_the_wheel_has_the_packages_data(wheel):
    files = [path for path in (ROOT / "ranksig").rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in files if not (wheel / path.relative_to(ROOT)).exists()] == []


def test_the_copy_is_whole_and_plain(course):
    assert sorted(path.name for path in course.glob("[0-9]*.ipynb")) == LESSONS
    for path in course.rglob("*.ipynb"):
        code = text_of(path, "code")
        assert not re.search(r"^#\||\b(nbdev|fastcore|pytest)\b", code, re.MULTILINE), path.name
        links = re.findall(r"\]\(([^):#]+\.ipynb)", text_of(path, "markdown"))
        assert [link for link in links if not (path.parent / link).is_file()] == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_students_lesson_runs_from_top_to_bottom(name, course, tmp_path, monkeypatch):
    monkeypatch.setenv("RANKSIG_DATA", str(tmp_path))  # only the built-in data
    log = tmp_path / "errors.log"
    if not run_notebook(course / name, log):
        pytest.fail(log.read_text("utf-8"), pytrace=False)


@pytest.mark.parametrize("name", LESSONS)
def test_each_exercise_has_a_hint_a_check_and_a_solution(name):
    lesson, solution = ROOT / "nbs/course" / name, ROOT / "nbs/course/solutions" / name
    codes = re.findall(CHECK, text_of(lesson, "code"), re.DOTALL)
    prose = text_of(lesson, "markdown")
    assert len(codes) == prose.count("### Exercise") == prose.count("<summary>Hint") > 0
    assert re.findall(CHECK, text_of(solution, "code"), re.DOTALL) == codes


@pytest.mark.parametrize("name", LESSONS)
def test_the_solutions_pass_the_checks(name, course, tmp_path, monkeypatch):
    monkeypatch.setenv("RANKSIG_DATA", str(tmp_path))
    solution, log = course / "solutions" / name, tmp_path / "errors.log"
    if not run_notebook(solution, log, save=True):
        pytest.fail(log.read_text("utf-8"), pytrace=False)
    outputs = [output for cell in cells_of(solution, "code") for output in cell["outputs"]]
    printed = "".join(line for output in outputs for line in output.get("text", []))
    checks = re.findall(CHECK, text_of(solution, "code"), re.DOTALL)
    assert printed.splitlines().count("Correct.") == len(checks)


def test_the_textbook_lists_every_function_of_the_lessons():
    exported = set()
    for module in (ROOT / "ranksig/textbook").glob("[a-z]*.py"):
        exported.update(re.findall(r"^def (\w+)", module.read_text("utf-8"), re.MULTILINE))
    assert exported - set(textbook.__all__) == set()
