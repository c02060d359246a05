"""Rule files: exact round trips, files from version 1, and refusals."""

import copy
import json
import os
import re
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal
from pandas.testing import assert_frame_equal
from reference import reference_set
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import ranksig as rs
from ranksig.core.model import MODELS, GeneClassifier, NoCallError

VERSION_1, VERSION_2 = (Path(__file__).parent / f"rules_v{version}" for version in (1, 2))
JSON_FILES = [*sorted(VERSION_1.glob("*.json")), *sorted(VERSION_2.glob("*.json"))]


def study(classes=2, seed=0):
    made = rs.simulate([9, 14, 7, 7][:classes], 30, n_pairs=4, noise=0.3, random_state=seed)
    return made.X.round(), made.y


def with_missing(X):
    return X.mask(np.random.default_rng(1).random(X.shape) < 0.1)


def reloaded(model, folder, name="rule.json"):
    rs.save_rule(model, folder / name)
    return rs.load_rule(folder / name)


def assert_same_calls(loaded, model, X):
    assert_equal(tuple(loaded.calls(X)), tuple(model.calls(X)))
    expected = model.explain(X)
    if loaded.profile_ is None:  # a table or a typed rule does not know what is typical
        expected = expected.drop(columns="atypical", errors="ignore")
    assert_frame_equal(loaded.explain(X), expected)
    assert loaded.describe() == model.describe()


PAIR_MODELS = [
    (rs.TSP(), 2),
    (rs.TSP(select="vote", equal="strict"), 3),
    (rs.KTSP(), 2),
    (rs.KTSP(k=4, equal="strict"), 2),
    (rs.KTSP(k=5, threshold=2, positive="A"), 2),
    (rs.KTSP(k=5, threshold=1.0, positive="B"), 2),
    (rs.KTSP(k=2, multiclass="hierarchy"), 4),
    (rs.KTSP(k=[1, 2], multiclass="one-vs-rest"), 3),
    (rs.KTSP(k=2, multiclass="one-vs-one"), 4),
]
OTHER_MODELS = [
    (rs.TunedThreshold(rs.KTSP(k=5), sensitivity=0.9, positive="B", cv=3), 2),
    (rs.TunedThreshold(rs.KNN(5, scale="log"), specificity=0.8, positive="B", cv=3), 2),
    (rs.PairLogistic(genes_per_class=4), 2),
    (rs.PairLogistic(genes_per_class=5, calibrate=False), 3),
    (rs.KNN(3), 3),
    (rs.KNN(scale="rank", no_call="unknown"), 2),
    (rs.SubsetKNN(2, scale="standardize", order="balanced"), 3),
    (rs.SubsetKNN(3, n_subsets=4, keep=(20, 10), scale="log"), 2),
]


@pytest.mark.parametrize(("model", "classes"), PAIR_MODELS + OTHER_MODELS, ids=str)
@pytest.mark.parametrize("named", [True, False])
def test_json_keeps_every_fitted_attribute(model, classes, named, tmp_path):
    X, y = study(classes)
    X, new = with_missing(X), with_missing(study(classes)[0] + study(classes, 1)[0] % 3)
    X, new = (X, new) if named else (X.to_numpy(), new.to_numpy())
    model = clone(model).fit(X, y)
    loaded = reloaded(model, tmp_path)
    assert type(loaded) is type(model)
    assert_same_calls(loaded, model, new)
    for name in vars(model).keys() - vars(loaded).keys() - {"feature_names_in_", "_layout"}:
        assert getattr(loaded, name) == vars(model)[name]  # at the default of its class
    for name, value in vars(loaded).items():
        if isinstance(value, pd.DataFrame):
            assert_frame_equal(value, vars(model)[name], check_exact=True)
        elif name == "settings_":
            assert repr(value) == repr(vars(model)[name])
        elif isinstance(value, GeneClassifier):
            assert type(value) is type(vars(model)[name])
        elif name != "floors_negatives_" or model.scale == "log":
            assert_equal(value, vars(model)[name], name)
    rs.save_rule(loaded, tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (tmp_path / "rule.json").read_text()


@pytest.mark.parametrize(("model", "classes"), PAIR_MODELS, ids=str)
@pytest.mark.parametrize("name", ["rule.csv", "rule.tsv"])
def test_a_sheet_votes_as_its_model(model, classes, name, tmp_path):
    X, y = study(classes)
    model = clone(model).fit(X, y)
    new = with_missing(X + study(classes, 1)[0] % 3)
    assert_same_calls(reloaded(model, tmp_path, name), model, new)


def test_a_tuned_vote_is_a_sheet_with_a_threshold(tmp_path):
    X, y = study()
    model = rs.TunedThreshold(rs.KTSP(k=5), sensitivity=1.0, positive="B", cv=3).fit(X, y)
    new = X + study(seed=1)[0] % 3
    assert_equal(reloaded(model, tmp_path, "rule.csv").predict(new), model.predict(new))


@pytest.mark.parametrize(("model", "classes"), OTHER_MODELS, ids=str)
def test_any_model_exports_a_table_of_its_genes(model, classes, tmp_path):
    X, y = study(classes)
    model = clone(model).fit(X.add_prefix("="), y)
    rs.export_rule(model, tmp_path / "table.csv")
    cells = pd.read_csv(tmp_path / "table.csv").filter(like="gene").to_numpy().ravel()
    assert {*cells} - {"(intercept)"} == {f"'{gene}" for gene in model.genes_}


def test_every_public_classifier_is_registered_and_has_a_kept_file():
    public = [getattr(rs, name) for name in rs.__all__]
    classifiers = {
        k.__name__ for k in public if isinstance(k, type) and issubclass(k, GeneClassifier)
    }
    kept = {json.loads(path.read_text("utf-8"))["model"] for path in JSON_FILES}
    assert classifiers <= kept <= set(MODELS)


# These files are never written again: every later release must read them and call as they did.
@pytest.mark.parametrize("name", [p.name for p in sorted(VERSION_1.iterdir()) if "_" not in p.stem])
def test_version_1_files_call_as_they_did(name):
    X = pd.read_csv(VERSION_1 / "new_samples.tsv", sep="\t", index_col=0)
    calls = pd.read_csv(VERSION_1 / "their_calls.tsv", sep="\t", index_col=0)
    assert (
        rs.load_rule(VERSION_1 / name).predict(X, no_call="none").tolist() == calls[name].tolist()
    )


@pytest.mark.parametrize("path", sorted(VERSION_2.glob("*.json")), ids=lambda path: path.stem)
def test_version_2_files_call_as_they_did(path):
    X = pd.read_csv(VERSION_1 / "new_samples.tsv", sep="\t", index_col=0)
    calls, rule = pd.read_csv(VERSION_2 / "their_calls.tsv", sep="\t"), rs.load_rule(path)
    assert rule.call_table(X)["call"].fillna("none").tolist() == calls[path.name].tolist()
    if path.stem != "weightedpairs":  # which was not trained
        assert rule.training_design(X[:4])[0].tolist() == [0, 0, 1, 1]


def holds(new, old):
    "Whether the JSON value `new` has everything that `old` has."
    if isinstance(old, dict):
        return all(holds(new[key], old[key]) for key in old.keys() - {"in_words", "ranksig"})
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_a_version_1_file_becomes_version_2_with_all_its_fields(path, tmp_path):
    rs.save_rule(rs.load_rule(path), tmp_path / "rule.json")
    old, new = (json.loads(each.read_text("utf-8")) for each in (path, tmp_path / "rule.json"))
    assert holds(new, old | {"version": 2, "checksum": new["checksum"]})


LABELS = {
    "numpy text": np.array(["b", "aa"]),
    "digits as text": pd.Series(["1", "01"]),
    "awkward text": pd.Series(['"é\n\t, 白', "=rest "]),
    "int8": np.array([1, -1], np.int8),
    "uint64": np.array([2**64 - 1, 2**64 - 2], np.uint64),
    "float32": np.array([2, 1], np.float32),
    "bool": np.array([True, False]),
    "bytes": np.array([b"\xff", b"a"]),
    "category": pd.Series(["x", "w"], dtype="category"),
    "nullable": pd.Series([3, 4], dtype="Int64"),
    "interval": pd.Series(pd.cut([1, 9], [0, 2.5, 10])),
    "tuple": pd.Series([("b", 1), ("a", 2)]),
    "datetime": pd.Series(pd.to_datetime(["2020-01-02", "2019-03-04"])),
    "days": np.array(["2020-01-02", "2019-03-04"], "datetime64[D]"),
    "zoned": pd.Series(pd.to_datetime(["2020-01-02", "2019-03-04"], utc=True)),
    "date": pd.Series([date(2020, 1, 2), date(2019, 3, 4)]),
    "duration": pd.Series(pd.to_timedelta(["6h", "24h"])),
    "period": pd.Series(pd.period_range("2020", periods=2, freq="Y")),
    "decimal": pd.Series([Decimal("1.10"), Decimal("0.1")]),
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("model", [rs.TSP(), rs.SubsetKNN(2, n_subsets=2)], ids=str)
def test_labels_come_back_with_their_type(kind, model, tmp_path):
    X, y = study()
    labels = np.asarray(LABELS[kind])[(y == "A").to_numpy(int)]
    model = clone(model).fit(X, labels)
    called, before = reloaded(model, tmp_path).predict(X), model.predict(X)
    assert called.dtype == before.dtype
    assert [(type(c), c) for c in called] == [(type(c), c) for c in before]


AWKWARD = ["SEPT2", "007", "1E5", "=1+1", "-x", "'q", 'a"b', "a,b", "a;=b", "β-actin", "NA", "#1"]
GENES = {
    "text": pd.Index([*AWKWARD, *(f"{name}." for name in AWKWARD)]),
    "numbers": pd.Index(np.arange(24) * 7),
    "masses": pd.Index(np.arange(24) * 0.1),
    "mixed": pd.Index([*range(12), *map(str, range(12))]),
    "tuples": pd.MultiIndex.from_product([["chr1", "chr2"], range(12)]),
    "spaces": pd.Index([f" g\n{i} " for i in range(24)]),
}


@pytest.mark.parametrize("kind", GENES)
def test_gene_names_come_back_exactly(kind, tmp_path):
    X, y = study()
    X = X.iloc[:, :24].set_axis(GENES[kind], axis=1)
    model = rs.KTSP(k=12).fit(X, y)
    names = ["rule.json"] + ["rule.csv", "rule.tsv"] * (kind in ("text", "numbers", "masses"))
    for name in names:
        loaded = reloaded(model, tmp_path, name)
        assert list(map(repr, loaded.genes_)) == list(map(repr, model.genes_))
        assert_equal(loaded.predict(X.iloc[:, ::-1]), model.predict(X))
    if len(names) == 1:
        with pytest.raises(ValueError, match=r"Save it as \.json"):
            rs.save_rule(model, tmp_path / "rule.csv")


@pytest.mark.parametrize(
    "labels", [(0, 1), ("0", "1"), (True, False), (2.0, 1.0), ("NA", "rest"), ("+", "-")]
)
def test_a_sheet_keeps_label_types_and_runs_no_formula(labels, tmp_path):
    X, y = study()
    X = X.iloc[:, :12].set_axis(AWKWARD, axis=1)
    model = rs.KTSP(k=6, equal="strict").fit(X, np.array(labels)[(y == "A").to_numpy(int)])
    called = reloaded(model, tmp_path, "rule.csv").predict(X).tolist()
    assert list(map(repr, called)) == list(map(repr, model.predict(X).tolist()))
    cells = pd.read_csv(tmp_path / "rule.csv", dtype=str, na_filter=False).to_numpy().ravel()
    assert not [
        cell for cell in cells if cell[:1] in tuple("=+-@") or cell in ("SEPT2", "007", "1E5")
    ]


def test_settings_come_back_so_that_a_rule_can_be_refitted(tmp_path):
    X, y = study()
    for model in [
        rs.KTSP(k=range(1, 4), genes=X.columns[:12], random_state=np.int64(3)),
        rs.TSP(pairs=rs.top_pairs(X, y, n=9).tail(4), no_call=np.nan),
    ]:
        loaded = reloaded(model.fit(X, y), tmp_path)
        assert_frame_equal(clone(loaded).fit(X, y).pairs_, model.pairs_)


def test_a_loaded_rule_names_absent_genes_and_keeps_the_no_call_rule(tmp_path):
    X, y = study()
    loaded = reloaded(rs.KTSP(k=3).fit(X, y), tmp_path)
    first, _, second, *_ = loaded.genes_
    assert (loaded.explain(X.drop(columns=first)).iloc[:, -3] == "abstains: missing").all()
    with pytest.raises(NoCallError, match=f"{first}, {second}"):
        loaded.predict(X.drop(columns=[first, second]))


def test_a_loaded_neighbour_model_refuses_absent_genes_and_another_scale(tmp_path):
    X, y = study()
    loaded = reloaded(rs.SubsetKNN(2).fit(X, y), tmp_path)
    with pytest.raises(ValueError, match=f"lacks the genes {loaded.genes_[0]}"):
        loaded.predict(X.drop(columns=loaded.genes_[0]))
    with pytest.raises(ValueError, match="another scale"):
        loaded.predict(X * 1000)


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value[:2])
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from places(child, (*path, key))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("source", JSON_FILES[:7], ids=lambda path: path.stem)
def test_any_edit_is_refused_clearly_or_leaves_a_working_rule(source, tmp_path):
    X = pd.read_csv(VERSION_1 / "new_samples.tsv", sep="\t", index_col=0).head(3)
    original = json.loads(source.read_text("utf-8")) | {"checksum": None}
    rng, refused = np.random.default_rng(0), 0
    wrong = [None, -1, 0, 10**30, 0.5, "x", "", [], [[1]], {}, {"tuple": 3}, {"date": "x"}, True]
    for *parents, key in places(original):
        for choice in rng.choice(len(wrong) + 1, 3, replace=False):
            content = holder = copy.deepcopy(original)
            for parent in parents:
                holder = holder[parent]
            if choice == len(wrong):
                del holder[key]
            else:
                holder[key] = wrong[choice]
            (tmp_path / "rule.json").write_text(json.dumps(content))
            try:
                rs.load_rule(tmp_path / "rule.json").predict(X, no_call="none")
            except ValueError as error:
                assert str(error).startswith(
                    ("rule.json: This", "X ", "This model", "The table")
                ), (
                    parents,
                    key,
                )
                refused += 1
    assert refused > 50


def test_cut_or_changed_files_are_refused_and_respaced_ones_are_not(tmp_path):
    text, path = (VERSION_1 / "ktsp.json").read_text("utf-8"), tmp_path / "rule.json"
    rule, rng = repr(rs.load_rule(VERSION_1 / "ktsp.json")), np.random.default_rng(0)
    digits = [at for at, letter in enumerate(text) if letter in "12345678" and text[at - 1] in " g"]
    spoilt = [text[:end] for end in rng.integers(len(text) - 2, size=20)] + ["", "[]", "[" * 10**5]
    spoilt += [f"{text[:at]}{int(text[at]) + 1}{text[at + 1 :]}" for at in rng.choice(digits, 30)]
    for each in spoilt:
        path.write_text(each, "utf-8")
        with pytest.raises(ValueError, match=r"rule\.json: This (is a damaged|rule has format)"):
            rs.load_rule(path)
    path.write_text(
        json.dumps(json.loads(text), indent=7, sort_keys=True), "utf-8-sig", newline="\r\n"
    )
    assert repr(rs.load_rule(path)) == rule


def test_a_newer_file_asks_for_an_upgrade_whatever_it_holds(tmp_path):
    (tmp_path / "rule.json").write_text('{"format": "ranksig rule", "version": 3, "new": 1}')
    with pytest.raises(ValueError, match=r"format version 3.*Upgrade"):
        rs.load_rule(tmp_path / "rule.json")


def test_what_cannot_be_saved_is_refused_and_the_old_file_stays(tmp_path, monkeypatch):
    X, y = study()
    path = tmp_path / "rule.json"
    path.write_text("old")
    for model, target, message in [
        (rs.KTSP(), path, "not fitted"),
        (make_pipeline(rs.TSP()).fit(X, y), path, "not a Pipeline"),
        (rs.TSP(no_call=object()).fit(X, y), path, "cannot hold"),
        (rs.KNN().fit(X, y), tmp_path / "rule.csv", "cannot hold a KNN"),
        (rs.TSP().fit(X, y), tmp_path / "rule.pkl", r"ends in \.json"),
        (rs.TSP().fit(X, y), tmp_path / "none" / "rule.json", "no folder"),
    ]:
        with pytest.raises(ValueError, match=message):
            rs.save_rule(model, target)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(ValueError, match="No space left"):
        rs.save_rule(rs.TSP().fit(X, y), path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["rule.json"])


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_saving_keeps_a_link_and_permissions(tmp_path):
    (tmp_path / "real.json").touch(0o600)
    (tmp_path / "link.json").symlink_to("real.json")
    rs.save_rule(rs.make_rule("if a > b then x, else y"), tmp_path / "link.json")
    assert rs.load_rule(tmp_path / "real.json").genes_ == ["a", "b"]
    assert (tmp_path / "real.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("model", "classes"), PAIR_MODELS[2:3] + PAIR_MODELS[6:], ids=str)
def test_a_printed_rule_can_be_typed_back_in(model, classes):
    X, y = study(classes)
    model = clone(model).fit(X, y)
    typed = rs.make_rule(
        [line for line in model.describe().splitlines() if re.match(r"\s*(\d+\. )?if ", line)]
    )
    assert_same_calls(typed, model, with_missing(X))
    assert_same_calls(rs.make_rule(model.pairs_), model, with_missing(X))


@pytest.mark.parametrize(
    ("sign", "equal", "votes"),
    [
        (">", "half", ["x", "abstains: equal", "y"]),
        (">", "strict", ["x", "y", "y"]),
        (">=", "half", ["x", "x", "y"]),
        ("<", "strict", ["y", "y", "x"]),
        ("≤", "half", ["y", "x", "x"]),
    ],
)
def test_typed_signs(sign, equal, votes):
    rule = rs.make_rule(f"a {sign} b", then="x", otherwise="y", equal=equal)
    assert rule.explain(pd.DataFrame({"a": [3, 2, 1], "b": 2})).iloc[:, -1].tolist() == votes


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "at least one pair"),
        ([("a", "a")], "against itself"),
        ([("a", "b"), ("b", "a")], "listed twice"),
        ([("a", "b", "c")], "not a pair"),
        (("SPTAN1", "CD33"), "Cannot read 'SPTAN1'"),
        ("rule.csv", "use load_rule"),
        ("a > b and c > d", "Cannot read"),
        ("if a > b then x", "Cannot read"),
        ("if a > b then x, else x", "same class"),
        ("if a > b then x, else y\nif c > d then x, else z", "no whole rule"),
    ],
)
def test_typing_mistakes_are_named(pairs, message):
    with pytest.raises(ValueError, match=message):
        rs.make_rule(pairs, then="x", otherwise="y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,s1,s2\na,1,2\n", "not a rule"),
        ("gene_a,gene_b,if_greater,if_less,Weight\na,b,x,y,2\n", "would count alike"),
        ("gene_a,gene_b,if_greater,if_less,threshold\na,b,x,y,1\n", "Call it votes_needed"),
        ("gene_a,gene_b\na,b\n", "but not if_greater, if_less"),
        ("gene_a,gene_b,if_greater,if_less\n", "at least one pair"),
        ("gene_a,gene_b,if_greater,if_less\na,b,x,y\nc,d,x\n", "Line 3 has no if_less"),
        ("gene_a,gene_b,if_greater,if_less\na,b,x,y,z\n", "Line 2 has more cells"),
        ("gene_a,gene_b,if_greater,if_less,if_equal\na,b,x,y,z\n", "if_equal of a and b"),
        ("gene_a,gene_b,if_greater,if_less,delta\na,b,x,y,high\n", "Line 2 has 'high'"),
        ("gene_a,gene_b,if_greater,if_less,votes_needed\na,b,x,y,2.0\n", "1 to 1 votes"),
        ("gene_a,gene_b,if_greater,if_less,units\na,b,x,y,TPM\nc,d,x,y,CPM\n", "differs between"),
    ],
)
def test_faults_in_a_sheet_are_named(text, message, tmp_path):
    (tmp_path / "rule.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        rs.load_rule(tmp_path / "rule.csv")


@pytest.mark.parametrize("scheme", ["one-vs-one", "one-vs-rest", "hierarchy"])
@pytest.mark.parametrize("renamed", "ABCD")
def test_a_class_named_rest_is_a_class(scheme, renamed, tmp_path):
    X, y = study(4)
    model = rs.KTSP(k=2, multiclass=scheme).fit(X, y.replace(renamed, "rest"))
    lines = [line for line in model.describe().splitlines() if re.match(r"\s*(\d+\. )?if ", line)]
    for rule in (
        reloaded(model, tmp_path, "r.csv"),
        rs.make_rule(model.pairs_),
        rs.make_rule(lines),
    ):
        assert_same_calls(rule, model, with_missing(X))


def like_switchbox(pairs):
    return rs.make_rule(
        pairs, then="Good", otherwise="Bad", equal="strict", threshold=0.5, positive="Bad"
    )


@pytest.mark.parametrize("k", range(1, 11))
def test_a_switchbox_rule_needs_more_than_half_of_its_pairs_strictly_greater(k):
    X = pd.DataFrame(np.random.default_rng(k).integers(1, 4, (300, 2 * k + 1))).assign(other=9)
    good = 2 * (X.iloc[:, :k].to_numpy() > X.iloc[:, k : 2 * k].to_numpy()).sum(axis=1) > k
    rule = like_switchbox([(a, a + k) for a in range(k)])
    assert_equal(rule.predict(X), np.where(good, "Good", "Bad"))


def test_switchbox_s_own_calls_on_mammaprint():
    # How many test samples switchBox calls Good, with krange = 2, …, 10 and no filter.
    good = [122, 171, 143, 187, 152, 199, 174, 194, 159]
    X, y, split = reference_set("mammaprint")
    pairs = rs.top_pairs(X[split == "train"], y, n=10, disjoint=True)
    turned = [
        (p.gene_a, p.gene_b)[:: 1 if p.if_greater == "Good" else -1] for p in pairs.itertuples()
    ]
    calls = [like_switchbox(turned[:k]).predict(X[split == "test"]) for k in range(2, 11)]
    assert [(each == "Good").sum() for each in calls] == good
