"""Every kind of input reaches a model with its meaning intact, or is refused."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from scipy import sparse

import ranksig as rs
from ranksig.core.checks import LabelOrderWarning
from ranksig.core.table import as_table
from ranksig.core.training import training_data

STUDY = rs.simulate(40, 60)
X, y = STUDY.X, STUDY.y
CT = (35 - X).round(1)


def test_other_data_frames_are_matched_by_name():
    polars = pytest.importorskip("polars")
    forward = polars.DataFrame(X.to_dict("list"))
    backward = forward.select(forward.columns[::-1])
    model = rs.TSP().fit(forward, polars.Series(y.tolist()))
    assert tuple(model.genes_) in STUDY.pairs or tuple(model.genes_[::-1]) in STUDY.pairs
    assert model.score(backward, y.to_numpy()) == model.score(backward.lazy(), y.to_numpy()) == 1


def test_an_anndata_serves_as_x():
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"kind": y, "donor": np.arange(40) // 2})
    data = anndata.AnnData(sparse.csr_matrix(X), obs, pd.DataFrame(index=X.columns))
    assert rs.TSP().fit(data, y).score(data[:, ::-1], y) == 1
    assert_equal(training_data(data, "kind").group_codes, np.arange(40) // 2)


def test_masked_values_are_missing():
    masked = np.ma.masked_equal([[1, -999], [3, 4]], -999)
    assert_equal(as_table(masked).values, [[1, np.nan], [3, 4]])
    with pytest.raises(ValueError, match="y is missing"):
        training_data(np.eye(3), np.ma.masked_equal([0, 1, 9], 9))


def test_reordering_labels_is_announced():
    with pytest.warns(LabelOrderWarning) as caught:
        rs.TSP().fit(X, y.sample(frac=1, random_state=0))
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        training_data(X[::2], y)


@pytest.mark.parametrize(
    "labels",
    [
        X.index,
        np.arange(40),
        np.random.default_rng(0).integers(30, 80, 40),
        np.random.default_rng(0).integers(30, 80, 1000).astype(str),
        np.random.default_rng(0).integers(30, 80, 12).astype(float),
    ],
)
def test_identifiers_and_ages_are_no_classes(labels):
    with pytest.raises(ValueError, match=r"measurement"):
        training_data(np.zeros((len(labels), 3)), labels)


@pytest.mark.parametrize("labels", [np.arange(300) % 30, np.arange(40) % 4 * 24, np.arange(14) % 7])
def test_numbered_classes_are_classes(labels):
    assert_equal(
        training_data(np.zeros((len(labels), 3)), labels).labels.classes, np.unique(labels)
    )


def test_a_huge_sparse_table_is_refused_at_once():
    huge = sparse.eye(3000, 2_000_000, format="csr")
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="48 GB"):
            rs.TSP().fit(huge, np.arange(3000) % 2)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("model", [rs.TSP(), rs.KTSP(k=3), rs.PairLogistic()], ids=repr)
@pytest.mark.parametrize("units", ["Ct", "cq", "ΔCt"])
def test_rules_carry_between_ct_and_expression(model, units):
    cycles = rs.Study(CT, y, units=units)
    assert model.fit(STUDY).score(cycles.X, y) > 0.95
    assert model.fit(cycles).score(rs.Study(X, units="log2 TPM").X, y) > 0.95
    assert model.score(cycles.X, y) > 0.95


def test_ct_values_are_turned_once():
    table = as_table(rs.Study(CT, units="Ct"))
    assert_equal(table.values, -CT.to_numpy())
    assert_equal(as_table(table.to_frame()).values, table.values)
    assert_equal(table.to_frame().to_numpy(), CT.to_numpy())


def test_undetermined_is_the_lowest_expression():
    plate = pd.DataFrame({"a": ["Undetermined", 20], "b": [39.5, 55], "c": [15, "undetermined"]})
    study = rs.Study(plate, units="Ct")
    assert_equal(rs.ranks(study).to_numpy(), [[1, 2, 3], [3, 2, 1]])
    assert "Infinite" not in repr(study)
    with pytest.raises(ValueError, match='units="Ct"'):
        rs.ranks(plate)


def test_the_brightest_probe_has_the_lowest_ct():
    study = rs.Study(pd.DataFrame({"p1": [30, 31], "p2": [20, 21]}), units="Ct")
    collapsed = study.annotate({"p1": "MPO", "p2": "MPO"}).collapse()
    assert collapsed.X["MPO"].tolist() == [20, 21] and collapsed.units == "Ct"


@pytest.mark.parametrize("units", ["Cq", "log2 TPM"])
def test_pooled_ct_values_keep_their_meaning(units):
    other = rs.Study(CT if units == "Cq" else X, y, units=units)
    with pytest.warns(UserWarning):
        pooled = rs.pool({"qpcr": rs.Study(CT, y, units="Ct"), "other": other})
    assert rs.TSP().fit(STUDY).score(pooled.X, pooled.y) == 1


SLICES = [
    lambda X: X.iloc[::-1, ::-1],
    lambda X: X.iloc[[3], [7]],
    lambda X: X.iloc[5],
    lambda X: X.T.T.astype("float32"),
    lambda X: X.rename(columns=str.upper).reset_index(drop=True),
    lambda X: X.mask(X == X.max()).fillna(99),
    lambda X: pd.concat([X[20:], X[:20]]),
    lambda X: pickle.loads(pickle.dumps(X)),
]
ARITHMETIC = [
    lambda X: X.div(X.sum(axis=1), axis=0) * 1e6,
    lambda X: np.log2(X + 1),
    lambda X: X.sub(X.iloc[:, 0], axis=0),
    lambda X: 2.0**-X,
    lambda X: (54 - X).iloc[:10, :10],
    lambda X: pickle.loads(pickle.dumps(-X)),
]
COUNTS = (2**X).round().astype(int)


@pytest.mark.parametrize("change", SLICES)
def test_units_survive_slicing(change):
    assert as_table(change(rs.Study(COUNTS, units="counts").X)).units == "counts"
    assert as_table(change(rs.Study(CT, units="Ct").X)).turned


@pytest.mark.parametrize("change", ARITHMETIC)
def test_units_do_not_outlive_arithmetic(change):
    counts = rs.Study(COUNTS, units="counts")
    assert as_table(change(counts.X)).units is rs.Study(change(counts.X)).units is None
    counts.X = change(counts.X)
    assert counts.units is None
    changed = change(rs.Study(CT, units="Ct").X)
    with pytest.raises(ValueError, match="have changed"):
        as_table(changed)
    assert not as_table(rs.Study(changed, units="expression")).turned


def test_a_warning_points_to_the_users_line():
    study = rs.simulate(20, 50)
    with pytest.warns(rs.RanksigWarning, match="another order") as caught:
        rs.KTSP().fit(study.X, study.y[::-1])
    assert [warning.filename for warning in caught] == [__file__]
