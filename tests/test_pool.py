"""Pooling: which genes match, what is lost, and what may clash."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from reference import reference_path

import ranksig as rs


def study(genes, y=("a", "b"), symbols=None, **known):
    X = pd.DataFrame(np.arange(2.0 * len(genes)).reshape(2, -1), ["s1", "s2"], list(genes))
    notes = symbols and pd.DataFrame({"symbol": list(symbols)}, X.columns)
    return rs.Study(X, y and list(y), genes=notes, **known)


def test_values_follow_their_genes_and_samples_their_study():
    pooled = rs.pool({"x": study("ABC"), "y": study("CAD")})
    assert pooled.X.to_dict("list") == {"A": [0, 3, 1, 4], "C": [2, 5, 0, 3]}
    assert pooled.X.index.names == ["study", "sample"]
    assert pooled.y.to_dict()["y", "s2"] == "b"
    assert pooled.info["lost"] == {"x": ["B"], "y": ["D"]}
    assert "more than one study: s1, s2" in repr(pooled)
    again = rs.pool({"old": pooled, "z": study("AC")})
    assert again.X.index.unique("study").tolist() == ["old/x", "old/y", "z"]


def test_ensembl_versions_do_not_count_but_the_y_copy_does():
    old = study(["ENSG00000182378.14_PAR_Y", "ENSG00000182378.14"])
    pooled = rs.pool({"old": old, "new": study(["ENSG00000182378"])})
    assert pooled.X.to_dict("list") == {"ENSG00000182378": [1, 3, 0, 1]}


def test_same_spot_numbers_on_different_platforms_go_by_symbol():
    pooled = rs.pool({"x": study("123", symbols="ABC"), "y": study("123", symbols="CAB")})
    assert_array_equal(pooled.X.loc["y", "A"], [1, 4])
    assert pooled.genes.loc["A", ["probe in x", "probe in y"]].tolist() == ["1", "2"]


def test_units():
    both = rs.pool({"x": study("AB", units="tpm"), "y": study("AB", units="TPM")})
    assert both.X.attrs["units"] == "TPM"
    assert rs.pool({"x": study("AB", units="TPM"), "y": study("AB")}).units is None
    with pytest.warns(UserWarning, match="x: TPM, y: counts"):
        mixed = rs.pool({"x": study("AB", units="TPM"), "y": study("AB", units="counts")})
    assert "units" not in mixed.X.attrs


def test_spellings_of_a_class():
    with pytest.warns(UserWarning, match="one class"):
        assert rs.pool({"x": study("AB"), "y": study("AB", ["A", "b"])}).y.nunique() == 2
    with pytest.raises(ValueError, match="differ only in spelling"):
        rs.pool({"x": study("AB", ["B-cell", "T"]), "y": study("AB", ["B_cell", "T"])})


def test_classes():
    studies = {"x": study("AB"), "y": study("AB", ["a", "c"])}
    with pytest.warns(UserWarning, match="only one study has: b, c"):
        rs.pool(studies)
    assert rs.pool(studies, classes={"c": "b"}).y.tolist() == list("abab")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (study("CD"), "no genes in common"),
        (study("AB", [0, 1]), "mix text and numbers"),
        (study("AB", None), "no labels: y"),
        (study("AB", info={"numbered_genes": True}), "only numbered"),
        (pd.DataFrame(), "studies by name"),
    ],
)
def test_refusals(other, message):
    with pytest.raises(ValueError, match=message):
        rs.pool({"x": study("AB"), "y": other})


@pytest.mark.filterwarnings("ignore:Classes")
def test_two_real_platforms(monkeypatch):
    monkeypatch.setenv("RANKSIG_DATA", str(reference_path("data/originals")))
    studies = {name: rs.datasets.load(name) for name in ("tan_leukemia", "tan_leukemia2")}
    pooled = rs.pool(studies)
    assert pooled.info["matched_by"] == "symbol"
    for name, source in studies.items():
        account = pooled.info["pooling"][name]
        assert sum(account.values()) - len(source.X) == 2 * source.X.shape[1]
        assert_array_equal(pooled.X.loc[name], source.X[pooled.genes[f"probe in {name}"]])
