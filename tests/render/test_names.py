"""Users' names stay text, and text fits a terminal."""

import sys
from html.parser import HTMLParser
from unicodedata import east_asian_width

import numpy as np
import pytest
from matplotlib.text import Text
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import KFold, compare_estimators, describe_splits, evaluate

from ..reports.examples import Raising, blobs, line

TAG, MATH = "<b>", r"$\x{$"
X, y = blobs(15, 15)


def _results(first, second):
    labels = np.array([first, second])[y]
    models = {first: GaussianNB(), second: GaussianNB(), first * 2: Raising()}
    scoring = {first: "roc_auc", second: "f1"}
    comparison = compare_estimators(models, X, labels, cv=2, scoring=scoring, bayes=0.1)
    evaluation = comparison.evaluations[second]
    summary = describe_splits(KFold(2), X, labels, groups=labels)
    return comparison, evaluation, summary, evaluation.per_class()


def _columns(text):
    return max(
        sum(1 + (east_asian_width(char) in "WF") for char in row)
        for row in text.splitlines()
    )


def test_names_make_no_html_tag():
    for result in _results(TAG, MATH):
        parser, tags, texts = HTMLParser(), set(), []
        parser.handle_starttag = lambda tag, _, tags=tags: tags.add(tag)
        parser.handle_data = texts.append
        parser.feed(result._repr_html_())
        assert not tags & {"b", "script", "link"}
        assert TAG in "".join(texts)
        assert MATH in "".join(texts)


def test_names_are_not_drawn_as_mathematics():
    comparison, evaluation, summary, _ = _results(TAG, MATH)
    views = [evaluation.plot(kind=k) for k in ("metrics", "confusion_matrix", "roc")]
    for ax in (comparison.plot(), summary.plot(), *views):
        ax.figure.draw_without_rendering()
        assert any(r"\$\x{\$" in each.get_text() for each in ax.findobj(Text))


@pytest.mark.parametrize(
    "name", ["n" * 200, "two words " * 20, "a\n\t\x1b[1m", "模型" * 30]
)
def test_text_fits_80_columns_whatever_the_names(name):
    for result in _results(f"{name}1", f"{name}2"):
        assert _columns(str(result)) <= 80
        assert "\x1b" not in str(result)


@pytest.mark.parametrize("unit", [1e-100, 1e-4, 1e3, 3e6, 1e70])
def test_text_fits_80_columns_whatever_the_numbers(unit):
    rows, numbers = line()
    assert _columns(str(evaluate(Ridge(), rows, numbers * unit, cv=3))) <= 80


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    comparison, evaluation, summary, _ = _results("a", "b")
    for module in [name for name in sys.modules if name.startswith("matplotlib")]:
        monkeypatch.setitem(sys.modules, module, None)
    for result in (comparison, evaluation, summary):
        with pytest.raises(ImportError, match="extra 'plot'"):
            result.plot()
    for kind in ("confusion_matrix", "roc"):
        with pytest.raises(ImportError, match="extra 'plot'"):
            evaluation.plot(kind=kind)
