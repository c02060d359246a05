"""Figures draw the right numbers, keep names as text, and leave matplotlib as it was."""

import io
from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import trapezoid

import ranksig as rs
from ranksig.plot.canvas import offscreen

CLASSES = ["$\\oops{$", "_hidden", "a<b>&c"]


@pytest.fixture(autouse=True)
def no_windows():
    with offscreen():
        yield


@cache
def awkward():
    """Three classes, names that matplotlib would parse, ties, zeros and missing values."""
    rng = np.random.default_rng(0)
    codes = np.arange(30) % 3
    values = rng.poisson(np.exp(rng.normal(2, 1.5, (3, 12)))[codes]).astype(float)
    values[[0, 7, 11], [0, 3, 5]] = np.nan
    X = pd.DataFrame(values, [f"$\\s{i}$" for i in range(30)], [f"_$\\g{i}$" for i in range(12)])
    return X, np.array(CLASSES)[codes]


@cache
def made(what):
    X, y = awkward()
    if what == "model":
        return rs.KTSP(max_k=3, multiclass="hierarchy").fit(X, y)
    if what == "probabilities":
        return rs.cross_validate(rs.KNN(3), X, y, cv=3)
    if what == "curve":
        return rs.panel_size_curve(rs.PairLogistic(), X, y, sizes=[4, 6], baselines=False)
    if what == "search":
        return rs.search_subsets(X, y, size=3, keep=5)
    return rs.cross_validate(rs.KTSP(k=3), X, y, cv=3)


def deltas():
    genes = pd.MultiIndex.from_frame(made("model").pairs_[["contest", "gene_a", "gene_b"]])
    return pd.DataFrame(np.resize([0.9, -0.2, np.nan], (len(genes), 3)), genes, CLASSES)


FIGURES = {
    "pair": lambda: (made("model"), *awkward()),
    "pairs": lambda: (made("model"), *awkward()),
    "reversal": lambda: (made("model"), *awkward()),
    "votes": lambda: (made("model"), *awkward()),
    "accuracy_by_k": lambda: (made("model"),),
    "hierarchy": lambda: (made("model"),),
    "marker": lambda: (rs.marker_genes(*awkward()), *awkward()),
    "regions": lambda: (made("search"), *awkward()),
    "subset": lambda: (made("search"), *awkward()),
    "frequency": lambda: (made("search"),),
    "roc": lambda: (made("result"),),
    "confusion": lambda: (made("result"),),
    "null": lambda: (rs.permutation_test(*awkward(), n=20),),
    "stability": lambda: (rs.stability(rs.TSP(), *awkward(), n=4),),
    "comparison": lambda: (dict.fromkeys(CLASSES, made("result")),),
    "studies": lambda: (deltas(),),
    "calibration": lambda: (dict.fromkeys(CLASSES, made("probabilities")),),
    "rejection": lambda: (dict.fromkeys(CLASSES, made("probabilities")),),
    "accuracy_by_panel_size": lambda: (made("curve"),),
    "kaplan_meier": lambda: (
        rs.cross_validate(rs.PairRisk(8), rs.simulate_survival(60, 50), cv=4),
    ),
}


def test_every_figure_is_tested():
    assert {*FIGURES, "class_colors"} == set(rs.plot.__all__) <= set(dir(rs.plot))


@pytest.mark.parametrize("name", FIGURES)
def test_names_stay_text_and_fit(name):
    before = dict(matplotlib.rcParams.copy()), pyplot.get_fignums()
    figure = np.ravel(getattr(rs.plot, name)(*FIGURES[name]()))[0].figure
    figure.savefig(io.BytesIO(), format="rgba")  # a name read as a formula raises here
    assert (dict(matplotlib.rcParams.copy()), pyplot.get_fignums()) == before
    texts = [text.get_text() for text in figure.findobj(Text)]
    without_names = ("accuracy_by_k", "null", "accuracy_by_panel_size", "kaplan_meier")
    assert name in without_names or any("$\\" in text for text in texts)
    if name in ("pair", "pairs", "votes", "regions", "subset", "roc"):
        assert any(text.startswith("_hidden") for text in texts)
    used, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(used.x0, used.y0, width - used.x1, height - used.y1) > -0.03


@pytest.mark.parametrize("name", FIGURES)
def test_draws_on_the_axes_given(name):
    ax = Figure().subplots(3, 3) if name in ("pairs", "subset") else Figure().subplots()
    drawn = getattr(rs.plot, name)(*FIGURES[name](), ax=ax)
    assert list(np.ravel(drawn)) == list(np.ravel(ax))
    assert np.ravel(ax)[0].has_data()


@pytest.mark.parametrize("name", FIGURES)
def test_wrong_kinds_are_refused(name):
    data = awkward() if name in ("pair", "pairs", "reversal", "votes", "marker") else ()
    data = awkward() if name in ("regions", "subset") else data
    for wrong in [awkward()[0], None, rs.KTSP(), rs.SubsetKNN(), {}, [], np.ones((4, 4))]:
        with pytest.raises(ValueError, match=r"needs|not fitted|genes, not"):
            getattr(rs.plot, name)(wrong, *data)


def test_a_class_has_one_colour():
    X, y = awkward()
    colors = {name: color.lower() for name, color in rs.plot.class_colors(y).items()}
    some = y != CLASSES[0]
    for ax in [
        rs.plot.pair(made("model"), X[some], y[some]),
        rs.plot.pair(X.columns[:2], X[some], y[some], colors=colors),
        rs.plot.votes(made("model"), X),
        rs.plot.regions(made("search"), X, y),
        rs.plot.roc(made("result")),
    ]:
        box = ax.get_legend()
        shown = {
            text.get_text().split(",")[0]: to_hex(handle.get_color())
            for text, handle in zip(box.get_texts(), box.legend_handles, strict=True)
        }
        assert all(shown[name] == colors[name] for name in CLASSES[1:])


@pytest.mark.parametrize(
    "values", [[0, 1, 5000], [-300, 2, 9000], [7, 7, 7], [0, 0, 0], [1e-9, 1, 1e9]]
)
@pytest.mark.parametrize("log", [None, True, False])
def test_no_point_falls_off_the_axes(values, log):
    X = np.column_stack([values, values[::-1]])
    ax = rs.plot.pair((0, 1), X, log=log)
    places = (ax.transScale + ax.transLimits).transform(X)
    assert ((places > 0) & (places < 1)).all()


def test_equal_points_are_counted():
    ax = rs.plot.pair((0, 1), [[20, 20]] * 5 + [[30, 90]], list("aabbbb"))
    assert [text.get_text() for text in ax.texts] == ["×5"]


def test_votes_are_the_models_own():
    X, y = awkward()
    model = rs.KTSP(k=3).fit(X, y == CLASSES[0])
    paints = rs.plot.class_colors(model.classes_) | {"abstains: equal": "#ffffff"}
    paints["abstains: missing"] = "#333333"
    ax = rs.plot.votes(model, X)
    order = [name.get_text() for name in ax.get_xticklabels()]
    told = model.explain(X).loc[order].iloc[:, -3:].T.map(lambda vote: paints[vote].lower())
    assert_array_equal([[*map(to_hex, row)] for row in ax.images[0].get_array()[2:]], told)


@pytest.mark.parametrize("log", [False, True])
def test_regions_are_the_models_calls(log):
    rng = np.random.default_rng(1)
    X, y = np.exp(rng.normal(4, [0.5, 1.5], (15, 2))), np.arange(15) % 3
    ax = rs.plot.regions(rs.KNN(3).fit(X, y), X, y, log=log)
    picture, colors = ax.images[0].get_array(), rs.plot.class_colors(y)
    cells = rng.integers(len(picture), size=(200, 2))
    places = (ax.transAxes - ax.transData).transform((cells + 0.5) / len(picture))
    calls = rs.KNN(3, check_scale=False).fit(X, y).predict(places)
    assert [to_hex(picture[up, across]) for across, up in cells] == [
        colors[c].lower() for c in calls
    ]


@pytest.mark.parametrize("options", [{"cv": "loo"}, {"cv": 3}, {"cv": 3, "repeats": 2}])
def test_the_area_under_the_curve_is_the_auc(options):
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(24, 10)), np.arange(24) % 3
    X[5] = np.nan
    result = rs.cross_validate(rs.KTSP(k=3), X, y, **options)
    areas = [trapezoid(*result.roc_curve(code)[::-1]) for code in range(3)]
    assert_allclose(areas, result.by_class["auc"], atol=1e-6)


def test_classes_outside_a_subproblem_are_faint():
    X, _ = awkward()
    y = np.arange(30) % 4
    axes = rs.plot.pairs(rs.TSP(multiclass="hierarchy").fit(X, y), X, y)
    faint = [sum(dots.get_alpha() == 0.15 for dots in ax.collections) for ax in axes.flat]
    assert faint == [0, 1, 2]


def test_axes_say_that_ct_values_are_turned_round():
    ct = pd.DataFrame({"a": [20.0, 21, 30, 31], "b": [30.0, 31, 20, 21]})
    ax = rs.plot.pair(["a", "b"], rs.Study(ct, ["high", "high", "low", "low"], units="Ct"))
    assert ax.get_ylabel() == "a, −Ct"
    assert ax.collections[0].get_offsets()[:, 1].tolist() == [-20, -21]


def test_votes_show_the_true_class_and_keep_tick_labels_apart():
    sizes = [230, 2, 2, 3, 13]
    y = np.repeat([f"subtype {letter}" for letter in "ABCDE"], sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 12))
    ax = rs.plot.votes(rs.TSP().fit(X, y), X, y)
    colors = [color.lower() for color in rs.plot.class_colors(y).values()]
    assert_array_equal([*map(to_hex, ax.images[0].get_array()[0])], np.repeat(colors, sizes))
    ax.figure.draw_without_rendering()
    places = ax.transData.transform([(tick, 0) for tick in ax.get_xticks()])[:, 0]
    assert np.diff(places).min() > 1.4 * ax.get_xticklabels()[0].get_size() * ax.figure.dpi / 72


def test_nine_models_have_nine_looks():
    X, y = awkward()
    result = rs.cross_validate(rs.TSP(), X, y == CLASSES[0], cv=3)
    keys = rs.plot.roc(dict.fromkeys("abcdefghi", result)).get_legend().legend_handles
    assert len({key.get_color() for key in keys}) == len({key.get_marker() for key in keys}) == 9


def test_regions_take_k_and_the_scale_from_a_search_or_a_wrapped_model():
    study = rs.simulate(40, 2, n_pairs=1)
    wrapped = rs.TunedThreshold(rs.KNN(5, scale="standardize"), sensitivity=0.8, positive="A")
    for given, k in [
        (wrapped.fit(study), 5),
        (rs.search_subsets(study, size=2, scale="standardize"), 1),
    ]:
        ax = rs.plot.regions(given, study)
        assert ax.get_title("left") == f"{k}-NN decision regions"
        assert ax.get_xlabel().endswith("standardised")


def test_labels_in_another_letter_case_are_the_models_classes():
    study = rs.simulate(20, 10)
    ax = rs.plot.votes(rs.TSP().fit(study), study.X, study.y.str.lower())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["A", "B"]


def test_a_study_gives_its_classes_and_follow_up_is_none():
    assert list(rs.plot.class_colors(rs.simulate(20, 10))) == ["A", "B"]
    ax = rs.plot.marker("g1", rs.simulate_survival(20, 50))
    assert [name.get_text() for name in ax.get_yticklabels()] == ["samples (20)"]
