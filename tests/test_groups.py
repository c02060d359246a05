"""Replicates are held together, and batches are known, however the data is passed."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from reference import reference_set

import ranksig as rs
from ranksig.core.checks import RanksigWarning
from ranksig.core.folds import generator, stratified_folds
from ranksig.core.replicates import near_copies
from ranksig.core.training import training_data

NOISE = rs.simulate(24, 50, n_pairs=0)
X, y = NOISE.X, NOISE.y
PATIENT, SITE = np.arange(24) // 2, np.tile(["north", "north", "south", "south"], 6)


def study_with(**columns):
    return rs.Study(X, y, pd.DataFrame(columns, X.index))


def partition(codes):
    return pd.factorize(np.asarray(codes))[0].tolist()


def tripled(noise, genes=500, seed=0):
    rng = np.random.default_rng(seed)
    originals = rng.normal(rng.normal(8, 2, genes), 1, (20, genes))
    return originals.repeat(3, axis=0) + rng.normal(0, noise, (60, genes))


@pytest.mark.parametrize("heading", ["patient", "Patient ID", "subject_id", "DONOR", "patient:ch1"])
def test_a_patient_column_gives_groups(heading):
    study = study_with(**{heading: PATIENT})
    assert partition(training_data(study).groups) == partition(PATIENT)
    assert "24 samples in 12 groups" in training_data(study).grouped_by
    assert f"12, by {heading}" in repr(study)


def test_other_columns_give_none():
    study = study_with(patient_age=PATIENT, patient=["yes", "no"] * 12, batch_size=PATIENT)
    assert study.groups is study.batch is training_data(study).groups is None


def test_groups_and_batches_travel_with_x_and_y():
    study, rows = study_with(patient=PATIENT, Batch=SITE), np.r_[20:3:-1]
    stored = study.X.copy()
    stored.attrs = json.loads(json.dumps(study.X.attrs))  # as Parquet does
    joined = pd.concat([study.X[12:], study.X[:12]]).sort_index()
    for table in (study.X, np.log(study.X**2), stored, joined, X.to_numpy()):
        data = training_data(table.take(rows, axis=0), study.y.iloc[rows])
        assert partition(data.groups) == partition(PATIENT[rows])
        assert data.table.batch.tolist() == SITE[rows].tolist()


def test_renamed_samples_do_not_lose_their_groups_silently():
    with pytest.warns(RanksigWarning, match="groups=False"):
        training_data(study_with(patient=PATIENT).X.reset_index(drop=True), y.to_numpy())


def test_columns_can_be_named_or_turned_off():
    sheet = pd.DataFrame({"mouse": PATIENT, "site": SITE, "patient": 1, "batch": 1}, X.index)
    named = rs.Study(X, y, sheet, groups="mouse", batch="site").query("mouse > 0")
    by_argument = training_data(rs.Study(X, y, sheet).query("mouse > 0"), None, "mouse", "site")
    for data in (training_data(named), training_data(named.collapse()), by_argument):
        assert partition(data.groups) == partition(PATIENT[2:])
        assert data.table.batch.tolist() == SITE[2:].tolist()
    off = rs.Study(X, y, sheet, groups=False, batch=False).query("mouse > 0")
    for data in (training_data(off.X, off.y), training_data(named, groups=False, batch=False)):
        assert data.groups is data.table.batch is None


def test_the_label_column_is_no_batch():
    study = study_with(batch=SITE, kind=y).labelled("batch")
    assert study.batch is training_data(study).table.batch is None
    assert study.labelled("kind").batch.tolist() == SITE.tolist()


def test_blank_patients_stand_alone_and_all_evidence_is_merged():
    values = X.to_numpy().copy()
    values[3] = values[2]
    names = ["s0", "s1", "s1", *X.index[3:]]
    sheet = pd.DataFrame({"patient": ["Ann", "Ann", None, ""] + [None] * 20}, names)
    data = training_data(rs.Study(pd.DataFrame(values, names), y.to_numpy(), sheet))
    assert partition(data.groups) == [0, 0, 0, 0, *range(1, 21)]


def test_samples_named_for_their_class_are_not_one_sample():
    assert training_data(X.set_axis(y), y.to_numpy()).groups is None


def test_a_pool_keeps_patients_and_batches_within_studies():
    second = rs.simulate(24, 50, random_state=1)
    second.groups = PATIENT
    pooled = rs.pool({"a": study_with(patient=PATIENT, batch=SITE), "b": second})
    data = training_data(pooled.X, pooled.y)
    assert partition(data.groups) == partition(np.arange(48) // 2)
    assert data.table.batch.tolist() == [f"a/{site}" for site in SITE] + ["b"] * 24


@pytest.mark.parametrize(("genes", "noise"), [(10, 0.05), (50, 0.2), (500, 0), (500, 0.7)])
def test_near_copies_are_found(genes, noise):
    for seed in range(5):
        assert_equal(near_copies(tripled(noise, genes, seed)), np.arange(60) // 3)


def test_a_copy_on_another_scale_with_missing_values_is_found():
    values = tripled(0.1)[np.r_[0, 1, 3:60:3]]
    values[1] = 2 ** values[1]
    values[np.random.default_rng(0).random(values.shape) < 0.02] = np.nan
    assert_equal(near_copies(values), [0, *range(20)])


def test_a_large_table_is_searched_in_full_if_one_small_class_has_replicates():
    values = np.random.default_rng(1).normal(size=(5200, 100))
    classes = (np.arange(5200) < 60).astype(int)
    assert_equal(near_copies(values[np.r_[:5200, 7]], classes[np.r_[:5200, 7]]), np.r_[:5200, 7])
    values[:60] = tripled(0.2, 100)
    assert_equal(near_copies(values, classes), np.r_[np.arange(60) // 3, 20:5160])


def test_near_copies_of_noise_are_not_predicted():
    labels = np.arange(60) // 30
    scores = [rs.cross_validate(rs.KNN(), tripled(0.2, seed=s), labels).accuracy for s in range(5)]
    assert np.mean(scores) < 0.65
    assert rs.cross_validate(rs.KNN(), tripled(0.2), labels, groups=False).accuracy > 0.8


@pytest.mark.parametrize(("classes", "size", "subtypes"), [(2, 30, 1), (10, 3, 1), (2, 24, 3)])
def test_tight_classes_and_subtypes_are_not_copies(classes, size, subtypes):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(classes * subtypes, 200)).repeat(size // subtypes, axis=0)
    values = centres + rng.normal(0, 0.4, centres.shape)
    assert training_data(values, np.arange(classes).repeat(size)).groups is None


@pytest.mark.parametrize("name", ["tan_leukemia", "tan_colon", "yeoh_248x2526", "mammaprint"])
def test_cohorts_without_duplicates_get_no_groups(name):
    assert training_data(*reference_set(name)[:2]).groups is None


@pytest.mark.parametrize("seed", range(10))
def test_folds_follow_names_and_balance_classes_across_batches(seed):
    rng = np.random.default_rng(seed)
    labels = pd.Series(rng.permutation(np.repeat(["a", "b", "c"], [12, 8, 4])), X.index)
    sheet = pd.DataFrame({"batch": rng.integers(5, size=24), "patient": PATIENT}, X.index)
    study, order = rs.Study(X, labels, sheet), rng.permutation(24)

    def folds(X, y, groups):
        splits = stratified_folds(training_data(X, y, groups), 4, generator(seed))
        return [sorted(X.index[test]) for _, test in splits]

    renamed = labels.map({"a": "z", "b": "y", "c": "x"}).iloc[order]
    for groups in (None, False):
        assert folds(study.X, labels, groups) == folds(study.X.iloc[order], renamed, groups)
    for names in folds(study.X, labels, False):
        assert labels[names].value_counts().to_dict() == {"a": 3, "b": 2, "c": 1}


def test_every_fold_breaks_ties_as_the_whole_table_does():
    labels = training_data(np.zeros((7, 2)), list("cbabcaa")).labels
    for held_out in range(7):
        fold = labels.rows(np.delete(np.arange(7), held_out))
        assert fold.classes[fold.tie_order].tolist() == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("patients", "reported"), [(["Ann", "Ann"], False), (["Ann", "Bob"], True), ([None] * 2, True)]
)
def test_copies_are_reported_unless_they_are_one_patients(patients, reported):
    copied = X.iloc[[0, 0, *range(2, 24)]].set_axis(X.index)
    sheet = pd.DataFrame({"patient": [*patients, *X.index[2:]]}, X.index)
    findings = " ".join(rs.Study(copied, y, sheet).findings())
    assert ("near-copies: s01 = s02" in findings) == reported
