from dataclasses import replace
from operator import itemgetter
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from sklearn_holdout import (
    Estimate,
    KFold,
    TimeSeriesSplit,
    compare_estimators,
    estimate_bayes_error,
)

from .examples import two_normals

X, y = two_normals().sample(90, random_state=0)
DATED = pd.DataFrame(X, pd.date_range("2020-01-01", periods=90))


def test_the_estimate_takes_the_comparisons_times_and_costs():
    options = {"times": -np.arange(90), "costs": {("yes", "no"): 4}}
    result = compare_estimators([GaussianNB()], X, y, bayes="estimate", **options)
    assert result.bayes_error == estimate_bayes_error(X, y, **options)
    assert "excess cost" in str(result)


@pytest.mark.parametrize(
    ("data", "options", "is_forward"),
    [
        (X, {"cv": TimeSeriesSplit(3)}, True),
        (X, {"cv": TimeSeriesSplit(3), "groups": DATED.index}, True),
        (DATED, {}, True),
        (DATED, {"cv": KFold(3)}, False),
    ],
)
def test_the_estimate_goes_forward_if_the_splits_do(
    data, options, is_forward, monkeypatch
):
    spy = Mock(return_value=Estimate(0.2, 0.1, 0.3, 0.95, "estimated"))
    monkeypatch.setattr("sklearn_holdout._reports.bound.estimate_in_design", spy)
    compare_estimators([GaussianNB()], data, y, bayes="estimate", **options)
    assert spy.call_args.kwargs["groups"] is None
    assert_array_equal(spy.call_args.kwargs["times"], range(90) if is_forward else None)


def test_no_excess_over_an_estimated_bound_is_negative():
    too_high = Estimate(0.45, 0.44, 0.46, 0.95, "estimated")
    models = {
        "good": GaussianNB(),
        "poor": DummyClassifier(strategy="constant", constant="no"),
    }
    result = compare_estimators(models, X, y, bayes=too_high, cv=3)
    assert result.excess["good"].low == result.excess["good"].value == 0
    assert result.excess["good"].high > 0
    assert result.excess["poor"].value == pytest.approx(
        max(0, np.mean(y != "no") - 0.45)
    )
    assert "within noise" in str(result)


def test_only_an_estimated_bound_is_capped_and_not_by_the_lucky_best_score():
    rng = np.random.RandomState(0)
    X, y = rng.randint(2, size=(100, 30)), np.arange(100) % 2
    rules = {k: itemgetter((slice(None), k)) for k in range(30)}
    keywords = {"cv": "prefit", "scoring": "error_rate"}
    given = Estimate(0.7, 0.1, 0.8, 0.95, "given")
    assert compare_estimators(rules, X, y, bayes=given, **keywords).bayes_error == given
    estimated = replace(given, method="estimated")
    result = compare_estimators(rules, X, y, bayes=estimated, **keywords)
    bound, lucky = result.bayes_error, result.evaluations[result.best].metrics
    assert (bound.low, bound.value, bound.high) == (0.1, *[result.selected.high] * 2)
    assert bound.high > lucky["error_rate"].high + 0.05
    assert "within noise" in str(result)
