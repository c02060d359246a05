"""Groups and batches: from a sheet, from the table itself, and through a saved study."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import ranksig as rs

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NAMES = pd.Index(["s1", "s2", "s3", "s4"], name="sample")
X = pd.DataFrame(np.arange(20).reshape(4, 5) + 0.5, NAMES, ["CD33", "SET", "MPO", "LYZ", "TP53"])
CLASSES = ["a", "b", "b", "a"]


def written(tmp_path, frame, name="table.csv", **options):
    frame.to_csv(tmp_path / name, **options)
    return tmp_path / name


@pytest.mark.parametrize("people", [[7, 7, 8, 9], ["x", "x", "y", "z"]])
@pytest.mark.parametrize("place", ["sheet", "columns", "rows", "middle row", "frame"])
@pytest.mark.parametrize(
    ("headings", "options"),
    [
        (["Patient", "Batch"], {}),
        (["donor_id", "batch no"], {}),
        (["Mouse", "SITE"], {"groups": "mouse", "batch": "Site"}),
    ],
)
def test_groups_and_batches_are_found(tmp_path, people, place, headings, options):
    notes = pd.DataFrame({headings[0]: people, headings[1]: [1, 2, 1, 2], "class": CLASSES}, NAMES)
    both = notes.join(X)
    if place == "sheet":
        sheet = written(tmp_path, notes[::-1], "sheet.csv")
        study = rs.read(written(tmp_path, X.T), sheet, **options)
    else:
        middle = X.iloc[:, :2].join(notes).join(X.iloc[:, 2:])
        frame = {"rows": both.T, "middle row": middle.T}.get(place, both)
        study = rs.read(frame if place == "frame" else written(tmp_path, frame), **options)
    assert_frame_equal(study.X, X, check_names=False)
    assert (study.groups.tolist(), study.batch.tolist()) == (people, [1, 2, 1, 2])
    assert study.y.tolist() == CLASSES and set(headings) <= set(study.samples)


def test_patients_before_the_sample_names_do_not_take_their_place():
    frame = X.reset_index()
    frame.insert(0, "patient", ["x", "x", "y", "z"])
    study = rs.read(frame, CLASSES)
    assert study.groups.to_dict() == {"s1": "x", "s2": "x", "s3": "y", "s4": "z"}


def test_groups_may_be_the_column_that_names_the_samples(tmp_path):
    sheet = pd.DataFrame({"patient": NAMES, "dx": CLASSES})[::-1]
    for labels in (written(tmp_path, sheet, index=False), sheet.set_index("patient")):
        assert rs.read(X, labels, groups="Patient").groups.tolist() == NAMES.tolist()
    table = written(tmp_path, X.rename_axis("patient"))
    assert rs.read(table, CLASSES, groups="patient").groups.tolist() == NAMES.tolist()


def test_a_gene_may_be_called_like_the_sheets_batch():
    study = rs.read(X, pd.DataFrame({"set": [1, 1, 2, 2], "dx": CLASSES}, NAMES), batch="set")
    assert "SET" in study.X and study.batch.tolist() == [1, 1, 2, 2] and study.y.name == "dx"


def test_a_row_of_batches_in_a_gct_file_is_no_gene(tmp_path):
    text = "#1.2\n2\t3\nName\tDescription\ta\tb\tc\nbatch\t\t1\t1\t2\nCD33\t\t4\t5\t6\n"
    (tmp_path / "a.gct").write_text(text)
    study = rs.read(tmp_path / "a.gct")
    assert study.X.columns.tolist() == ["CD33"] and study.batch.tolist() == [1, 1, 2]


def test_an_absent_column_is_refused():
    with pytest.raises(ValueError, match=r"groups=.*'patinet'.*'class'"):
        rs.read(X, CLASSES, groups="patinet")
    with pytest.raises(ValueError, match="heading of a column"):
        rs.read(X, CLASSES, batch=[1, 1, 2, 2])


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"groups": "site", "batch": "patient"},
        {"groups": ["k", "k", "m", "m"], "batch": [1, 2, 1, 2]},
        {"groups": False},
    ],
)
def test_a_saved_study_keeps_them(tmp_path, design):
    samples = pd.DataFrame({"patient": [7, 7, 8, 9], "site": list("uvuv"), "dx": CLASSES}, NAMES)
    study = rs.Study(X, CLASSES, samples, **design)
    study.save(tmp_path / "a.h5ad")
    back, relabelled = rs.read(tmp_path / "a.h5ad"), rs.read(tmp_path / "a.h5ad", label="dx")
    assert_frame_equal(back.samples, study.samples)
    for part in ("groups", "batch"):
        if getattr(study, part) is None:
            assert getattr(back, part) is None and getattr(relabelled, part) is None
        else:
            assert_series_equal(getattr(back, part), getattr(study, part))
            assert_array_equal(getattr(relabelled, part), getattr(study, part))


def test_a_study_of_the_first_release_opens_whole():
    study = rs.read(Path(__file__).parent / "files/release_study.h5ad")
    assert_array_equal(study.X, [[1.5, 2], [3, np.nan], [5, 6], [7, 8]])
    assert study.y.to_dict() == {"001": "AML", "b": "AML", "c": "ALL", "d": "ALL"}
    assert study.samples.to_dict("list") == {"patient": list("xxyz"), "age": [61, 61, 35, 50]}
    assert study.genes["symbol"].to_dict() == {"NA": "CD33", "p2": "MPO"}
    assert (study.y.name, study.units, study.info) == ("diagnosis", "TPM", {"citation": "Müller"})
    assert study.groups.tolist() == list("xxyz")


def test_swapped_time_and_event_are_named_as_such():
    study = rs.simulate_survival(20, 50)
    sheet = pd.DataFrame({"months": study.y["time"], "status": study.y["event"].astype(int)})
    with pytest.raises(ValueError, match="'months' was named as the events, but looks like times"):
        rs.read(study.X, labels=sheet, time="status", event="months")
