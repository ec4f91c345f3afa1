"""What the plots draw, and the page that holds them."""

import sys
from html.parser import HTMLParser

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import compare_predictions, evaluate, evaluate_predictions

from .examples import blobs, line

X, y = blobs(250, 150, shift=1.0)
RISK = GaussianNB().fit(X, y).predict_proba(X)[:, 1]
NAME = "<script>$\\x{$"


@pytest.fixture(scope="module")
def report():
    return evaluate_predictions(y, y_score=RISK)


@pytest.fixture(scope="module")
def comparison():
    scores = {"all": RISK, NAME: 1 / (1 + np.exp(-X[:, 1]))}
    return compare_predictions(y, y_score=scores, scoring="roc_auc")


def legend_of(ax):
    return [each.get_text() for each in ax.get_legend().get_texts()]


def band_of(ax, x):
    """Return the ends of the first band at the point nearest to ``x``."""
    xs, ys = ax.collections[0].get_paths()[0].vertices.T
    ys = ys[xs == xs[np.abs(xs - x).argmin()]]
    return ys.min(), ys.max()


@pytest.mark.parametrize("decimals", [1, 9])
def test_the_roc_curve_has_its_area(decimals):
    report = evaluate_predictions(y, y_score=RISK.round(decimals))
    ax = report.plot(kind="roc")
    x, rates = ax.lines[0].get_data()
    area = metrics.roc_auc_score(y, RISK.round(decimals))
    assert np.trapezoid(rates, x) == pytest.approx(area, abs=2e-3)
    assert f"AUC {report.metrics['roc_auc']}" in legend_of(ax)[0]


@pytest.mark.parametrize("kind", ["roc", "precision_recall"])
def test_a_band_is_about_as_wide_as_the_bootstraps(report, kind):
    def point(rows):
        if kind == "roc":
            return np.interp(0.25, *metrics.roc_curve(y[rows], RISK[rows])[:2])
        precision, recall, _ = metrics.precision_recall_curve(y[rows], RISK[rows])
        return precision[recall >= 0.7][-1]

    draws = np.random.RandomState(0).randint(400, size=(200, 400))
    width = 3.92 * np.std([point(rows) for rows in draws])
    low, high = band_of(report.plot(kind=kind), 0.25 if kind == "roc" else 0.7)
    assert low < point(np.arange(400)) < high
    assert 0.8 * width < high - low < 1.5 * width


@pytest.mark.parametrize("n_copies", [1, 4])
def test_a_band_on_many_rows_has_the_width_that_theory_gives(n_copies):
    n_each, rng = 80_000 // n_copies, np.random.RandomState(0)
    rows = np.arange(2 * n_each).repeat(n_copies)
    truth, noise = rows % 2, rng.randn(2 * n_each)[rows]
    report = evaluate_predictions(truth, y_score=truth + noise, groups=rows)
    # Hsieh and Turnbull's variance of a point on the empirical curve.
    cut = stats.norm.isf(0.25)
    recall, slope = stats.norm.sf(cut - 1), np.exp(cut - 0.5)
    variance = (recall * (1 - recall) + slope**2 * 0.25 * 0.75) / n_each
    width = np.ptp(band_of(report.plot(kind="roc"), 0.25))
    assert width == pytest.approx(3.92 * variance**0.5, rel=0.15)


def test_copies_in_groups_do_not_narrow_a_band(report):
    rows = np.arange(400).repeat(5)
    copied = evaluate_predictions(y[rows], y_score=RISK[rows], groups=rows)
    widths = [np.ptp(band_of(each.plot(kind="roc"), 0.25)) for each in (report, copied)]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_curves_by_threshold_are_the_reports_at_those_thresholds(report):
    ax, at = report.plot(kind="thresholds"), report.at_threshold(0.3).metrics
    assert legend_of(ax) == ["precision", "recall", "specificity"]
    assert np.interp(0.3, *ax.lines[1].get_data()) == pytest.approx(at["recall"].value)
    ends = at["precision"].low, at["precision"].high
    assert band_of(ax, 0.3) == pytest.approx(ends)


def test_net_benefit_weighs_false_alarms_by_the_odds(report):
    model, everyone, _ = report.plot(kind="net_benefit").lines
    for curve, flagged in ((model, RISK >= 0.2), (everyone, RISK >= 0)):
        expected = np.mean(flagged * np.where(y, 1, -0.2 / 0.8))
        assert np.interp(0.2, *curve.get_data()) == pytest.approx(expected)


def test_the_calibration_curve_has_a_point_for_each_tenth(report):
    x, shares = report.plot(kind="calibration").lines[0].get_data()
    order = RISK.argsort()
    assert x == pytest.approx(RISK[order].reshape(10, -1).mean(axis=1))
    assert shares == pytest.approx(y[order].reshape(10, -1).mean(axis=1))


def test_each_unit_has_its_own_axis(report):
    scores, errors = [each for each in report.plot().child_axes if each.lines]
    assert scores.get_xlim()[0] > 0.5 > errors.get_xlim()[1]
    numbers = evaluate(Ridge(), *line(), cv=3)
    panels = [each for each in numbers.plot().child_axes if each.lines]
    for panel, each in zip(panels, numbers.metrics.values(), strict=True):
        assert panel.lines[1].get_xdata().tolist() == [each.value]


def test_a_comparison_overlays_curves_and_draws_the_paired_differences(comparison):
    for kind in ("roc", "precision_recall", "calibration"):
        assert len(comparison.plot(kind=kind).collections) == 2
    _, ax = plt.subplots()
    assert comparison.plot(ax, kind="differences") is ax
    ((start, end),) = ax.collections[-1].get_segments()
    gap = comparison.difference(NAME, "all")
    assert (start[0], end[0]) == pytest.approx((gap.low, gap.high))


def parse(text):
    parser, tags, texts = HTMLParser(), [], []
    parser.handle_starttag = lambda tag, attributes: tags.append(
        (tag, dict(attributes))
    )
    parser.handle_data = texts.append
    parser.feed(text)
    return tags, " ".join(texts)


def test_the_page_stands_alone_and_names_stay_text(comparison, tmp_path):
    page = comparison.to_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page
    tags, text = parse(page)
    assert not {"script", "link"} & {tag for tag, _ in tags}
    sources = [each["src"] for _, each in tags if "src" in each]
    assert len(sources) == 5
    assert all(source.startswith("data:image/") for source in sources)
    assert f"all is better than {NAME}." in text
    assert "sklearn_holdout" in text
    assert not plt.get_fignums()


def test_without_matplotlib_the_page_has_no_plots(report, monkeypatch):
    for module in [name for name in sys.modules if name.startswith("matplotlib")]:
        monkeypatch.setitem(sys.modules, module, None)
    tags, text = parse(report.to_html())
    assert "img" not in {tag for tag, _ in tags}
    assert "With 95% confidence" in text


def test_no_name_wraps_in_the_middle_of_a_word():
    names = [f"gradient-boosted_trees_with_a_long_name_{k}" for k in "ab"]
    result = compare_predictions(y, dict.fromkeys(names, y))
    words = [word for word in str(result).split() if "gradient" in word]
    assert all(word.rstrip(".").endswith(("_a", "_b")) for word in words)
