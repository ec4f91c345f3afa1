"""The default design spends fewer fits where the rows are many."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor

from sklearn_holdout import StratifiedKFold, compare_estimators, evaluate


def table(n_rows, n_positive):
    return np.arange(n_rows)[:, None], (np.arange(n_rows) < n_positive).astype(int)


def n_fits(report):
    return len(next(iter(report.fold_scores.values())))


@pytest.mark.parametrize(
    ("n_rows", "n_positive", "expected"),
    [(19_999, 5000, 25), (20_000, 500, 15), (20_000, 499, 25), (100_000, 5000, 5)],
)
def test_repeats_fall_as_rows_grow_unless_a_class_is_rare(n_rows, n_positive, expected):
    report = evaluate(DummyClassifier(), *table(n_rows, n_positive), scoring="accuracy")
    assert n_fits(report) == expected


def test_groups_count_in_place_of_their_rows():
    X, y = np.random.RandomState(0).randn(2, 20_000, 1)
    report = evaluate(DummyRegressor(), X, y[:, 0], groups=np.arange(20_000) % 100)
    assert n_fits(report) == 25


def test_a_comparison_keeps_three_repeats():
    models = {"a": DummyClassifier(), "b": DummyClassifier()}
    result = compare_estimators(models, *table(100_000, 5000), scoring="accuracy")
    assert n_fits(result.evaluations["a"]) == 15


def test_the_repeats_that_remain_are_the_first_of_five():
    fewer, five = (
        evaluate(DummyClassifier(), *table(20_000, 5000), cv=cv, scoring="accuracy")
        for cv in (None, StratifiedKFold(5, n_repeats=5, random_state=0))
    )
    assert np.array_equal(fewer.predictions.row, five.predictions.row[:60_000])
