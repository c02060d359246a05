"""A report is self-contained, keeps names as text, and shows only held-out accuracy."""

import os
import re
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import ranksig as rs
from ranksig.reporting import figures

MARKUP = '<q x="1">&$\\'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data + " "


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(
        figures, "picture", lambda caption, *_, **__: figures.Picture(caption, "", 1)
    )


def noise(samples=24, genes=30, classes=2, seed=0):
    values = np.random.default_rng(seed).normal(8, 1, (samples, genes))
    X = pd.DataFrame(values).add_prefix(f"{MARKUP}g").add_prefix(f"{MARKUP}s", axis=0)
    return X, pd.Series([f"{MARKUP}{i % classes}基" for i in range(samples)], X.index)


KINDS = {
    "TSP": lambda X, y: rs.TSP(multiclass="hierarchy"),
    "KTSP": lambda X, y: rs.KTSP(max_k=3).fit(X, y),
    "PairLogistic": lambda X, y: rs.PairLogistic(genes_per_class=3, calibrate=False),
    "KNN": lambda X, y: rs.KNN(scale="standardize").fit(X, y),
    "SubsetKNN": lambda X, y: rs.SubsetKNN(2, n_subsets=3),
    "search": lambda X, y: rs.search_subsets(X, y, size=2),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_self_contained_and_names_stay_text(kind):
    X, y = noise(classes=3 if kind in ("TSP", "PairLogistic") else 2)
    X.iloc[3, :2] = np.nan
    study = rs.Study(X, y, genes=pd.DataFrame({"description": MARKUP}, X.columns), units=MARKUP)
    made = rs.report(KINDS[kind](X, y), study, cv=3, title=MARKUP)
    parsed = Parsed(made.html)
    assert not parsed.tags & {"q", "script", "link"}
    assert all(name in parsed.text for name in [*X.index, *y])
    assert f"{made.held_out.accuracy:.1%}" in parsed.text
    assert made.held_out.accuracy < 0.8  # there is nothing to learn
    pictures = [link for link in parsed.links if not link.startswith("#")]
    assert len(pictures) >= 2
    for link in pictures:
        svg = ElementTree.fromstring(b64decode(link.removeprefix("data:image/svg+xml;base64,")))
        assert not svg.findall(".//{*}q")
    assert Parsed(made._repr_html_()).tags == {"iframe"}


@pytest.mark.parametrize("kind", KINDS)
def test_without_held_out_samples_there_is_no_accuracy(kind, no_figures):
    X, y = noise()
    text = Parsed(rs.report(KINDS[kind](X, y), X, y, cv=None).html).text
    assert "No held-out estimate was made" in text
    for allowed in [
        "gives no accuracy",
        "not an accuracy",
        "balanced accuracy",
    ]:  # the last chose k
        text = text.replace(allowed, "")
    assert "accuracy" not in text.lower()


@pytest.mark.parametrize("model", [rs.KTSP(k=3), rs.KNN(), rs.KNN(scale="rank")])
def test_training_samples_never_pass_for_new_ones(model, no_figures, tmp_path):
    X, y = noise()
    rs.save_rule(model.fit(X[:16], y[:16]), tmp_path / "rule.json")
    for rule in [model, rs.load_rule(tmp_path / "rule.json")]:
        assert rs.report(rule, X[:16][::-1], y[::-1], cv=3).held_out.folds.scheme == "k-fold"
        with pytest.raises(ValueError, match="was trained on"):
            rs.report(rule, X[:16].iloc[::-1, ::-1], y[::-1], new_samples=True)
        for other in [X, X[8:]]:
            with pytest.raises(ValueError, match="not fitted to this X"):
                rs.report(rule, other, y)
        made = rs.report(rule, X[16:], y, new_samples=True)
        assert made.held_out.accuracy == model.score(X[16:], y[16:])


def test_a_perfect_pair_can_be_tested_on_a_set_of_the_same_size(no_figures):
    X, y = noise()
    X.iloc[:, 0] += np.where(y == y.iloc[0], 9, -9)
    model = rs.TSP().fit(X[:12], y[:12])
    assert rs.report(model, X[12:], y, new_samples=True).held_out.accuracy == 1


def test_new_samples_may_lack_genes():
    X, y = noise()
    model = rs.KTSP(k=3).fit(X[:16], y[:16])
    made = rs.report(model, X[16:].drop(columns=model.genes_[0]), y, new_samples=True)
    assert f"The table lacks 1 gene of the rule: {model.genes_[0]}" in Parsed(made.html).text


def test_a_given_result_must_be_of_this_model_and_these_samples(no_figures):
    X, y = noise()
    result = rs.cross_validate(rs.KTSP(k=3), X, y, cv=4)
    assert rs.report(rs.KTSP(k=3), X, y, cv=result).held_out is result
    for model, data, options in [
        (rs.KTSP(k=5), (X, y), {}),
        (rs.KTSP(k=3), (X[2:], y), {}),
        (rs.KTSP(k=3), (X.iloc[:, 5:], y), {}),
        (rs.KTSP(k=3), (X, y.to_numpy()[::-1]), {}),
        (rs.KTSP(k=3), (X, y), {"groups": np.arange(24) // 2}),
        (rs.KTSP(k=3), (X, y), {"batch": np.arange(24) // 12}),
    ]:
        with pytest.raises(ValueError, match=r"^cv (is a cross-validation of|was run without)"):
            rs.report(model, *data, cv=result, **options)


def test_the_methods_follow_what_was_run(no_figures):
    X, y = noise()
    found = rs.search_subsets(
        X, y, size=3, keep=7, scale="log", groups=np.arange(24) // 2, genes=X.columns[:9]
    )
    made = rs.report(
        found, X, y, cv=3, also=[rs.permutation_test(X, y, n=19), rs.stability(rs.TSP(), X, y, n=5)]
    )
    for words in [
        "7 subsets of 2 genes",
        "logarithms",
        "12 groups",
        "prespecified list",
        "19 shuffles",
        "5 stratified",
    ]:
        assert words in made.methods
    assert "estimates are too high" in made.html


def test_a_failed_write_keeps_the_old_page(tmp_path, monkeypatch, no_figures):
    X, y = noise()
    path = tmp_path / "report.html"
    made = rs.report(rs.TSP(), X, y, path=path, cv=None)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ValueError, match="No space left"):
        rs.report(rs.KNN(), X, y, path=path, cv=None)
    with pytest.raises(ValueError, match=r"ends in \.html"):
        made.save(tmp_path / "expression.csv")
    assert path.read_text("utf-8") == made.html
    assert list(tmp_path.iterdir()) == [path]


def test_a_tuned_threshold_on_pooled_studies():
    X, y = noise()
    X.index = pd.MultiIndex.from_arrays([np.arange(24) // 12, X.index], names=["study", "sample"])
    model = rs.TunedThreshold(rs.KTSP(k=3), sensitivity=0.8, positive=y.iloc[0], cv=3)
    made = rs.report(model, X, y.to_numpy(), cv="study")
    for words in ["from 2 batches", "within", "sensitivity of 80%", "one-study-out"]:
        assert words in made.methods
    for caption in ["Δ within each batch", "Accuracy in each batch", "The votes on each sample"]:
        assert caption in Parsed(made.html).text


def text_of(page):
    return " ".join(Parsed(page.html).text.split())


def test_the_default_is_the_librarys_and_an_interval_is_shown_only_if_there_is_one(no_figures):
    X, y = noise()
    page, result = rs.report(rs.TSP(), X, y), rs.cross_validate(rs.TSP(), X, y)
    pd.testing.assert_frame_equal(page.held_out.summary, result.summary)
    _, low, high = result.summary.loc["accuracy"]
    assert f"95% CI {low:.1%} to {high:.1%}" in text_of(page)
    assert "95% CI" not in text_of(rs.report(rs.TSP(), X, y, cv="loo"))


def test_the_result_and_the_whole_rule_come_before_the_long_tables(no_figures):
    X, y = noise(samples=30, genes=80)
    model = rs.KTSP(k=31).fit(X, y)
    text = text_of(rs.report(model, X, y, cv=3))
    rule = " ".join(model.describe().split())
    order = [
        "Held-out accuracy",
        rule,
        "How to apply",
        "The votes on",
        "analysis used",
        "(62 rows)",
    ]
    places = [text.index(words) for words in order]
    assert places == sorted(places)


def test_the_groups_and_batches_of_the_fit_or_the_study_are_kept(no_figures, tmp_path):
    X, y = noise()
    design = pd.DataFrame({"groups": np.arange(24) % 12, "batch": np.arange(24) % 4 // 2}, X.index)
    model = rs.KTSP(k=3).fit(X, y, **design)
    rs.save_rule(model, tmp_path / "rule.json")
    expected = rs.cross_validate(model, X, y, cv=3, **design)
    for arguments in [
        (model, X, y),
        (model, X[::-1], y[::-1]),
        (rs.load_rule(tmp_path / "rule.json"), X, y),
        (rs.KTSP(k=3), rs.Study(X, y, **design)),
    ]:
        page = rs.report(*arguments, cv=3)
        folds = pd.Series(page.held_out.fold, page.held_out.samples[page.held_out.rows])
        assert (folds.groupby(design["groups"]).nunique() == 1).all()
        assert page.held_out.balanced_accuracy == pytest.approx(expected.balanced_accuracy)
        assert "within batches" in text_of(page)


def test_samples_are_called_new_only_if_that_is_known(no_figures, tmp_path):
    X, y = noise()
    model = rs.KTSP(k=3).fit(X[:16], y[:16])
    assert "Held-out accuracy" in text_of(rs.report(model, X[16:], y, new_samples=True))
    rs.save_rule(model, tmp_path / "rule.csv")  # a table of pairs has no record of its samples
    text = text_of(rs.report(rs.load_rule(tmp_path / "rule.csv"), X[:16], y, new_samples=True))
    assert "It is not known whether" in text
    assert not any(claim in text.lower() for claim in ["held-out", "held out", "new samples"])


def test_a_subclass_is_reported_as_its_parent_is(no_figures):
    class Mine(rs.KTSP):
        pass

    X, y = noise()
    mine, parent = (text_of(rs.report(kind(k=3), X, y, cv=3)) for kind in (Mine, rs.KTSP))
    assert mine.replace("Mine", "KTSP") == parent


WRAPPED = {
    "threshold": lambda X, y: rs.TunedThreshold(rs.KTSP(k=3), sensitivity=0.8, positive=y.iloc[0]),
    "reject": lambda X, y: rs.RejectOption(rs.KTSP(k=3), max_error=0.3),
}


@pytest.mark.filterwarnings("ignore::ranksig.RanksigWarning")
@pytest.mark.parametrize("kind", KINDS | WRAPPED)
def test_the_methods_cite_sources_and_hold_no_python(kind, no_figures):
    X, y = noise()
    y = y.str[-2]
    also = [
        rs.compare(rs.TSP(), X, y, baselines="k-NN", cv=4),
        rs.stability(rs.KTSP(k=1), X, y, n=3),
    ]
    methods = rs.report((KINDS | WRAPPED)[kind](X, y), X, y, cv=4, also=also).methods
    assert not re.search(r"\w\(|\w=|_|KTSP|KNN", methods)
    assert re.search(r"(19|20)\d\d\)", methods) and "(k-NN)" in methods


def test_unclassified_and_atypical_samples_are_shown(no_figures):
    golub = rs.datasets.load("golub")
    model = rs.RejectOption(rs.KTSP(k=9), max_error=0.1).fit(golub.X[::2], golub.y)
    new = golub.X[1::2].astype(float)
    new.iloc[0] = np.random.default_rng(0).permutation(new.iloc[0])
    made = rs.report(model, new, golub.y, new_samples=True)
    text = Parsed(made.html).text
    assert "share called" in text and f"{made.held_out.share_called:.1%}" in text
    assert new.index[0] in re.search("Atypical samples.*", text)[0]


@pytest.mark.filterwarnings("ignore::ranksig.RanksigWarning")
def test_a_search_is_reported_with_the_samples_that_it_could_not_score(no_figures):
    X, y = noise()
    batch = np.where((y == y.iloc[0]) & (np.arange(24) < 8), "one class", "both")
    found = rs.search_subsets(X, y, size=2, batch=batch)
    assert "scored out of 20" in rs.report(found, X, y).html
    with pytest.raises(ValueError, match="was of 24 samples"):
        rs.report(found, X[4:], y)
