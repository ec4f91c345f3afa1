"""Would more rows help?"""

from itertools import pairwise

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from sklearn_holdout import (
    LeaveOneOut,
    evaluate,
    evaluate_learning_curve,
    from_dict,
    problems,
)

from .examples import blobs, line

X, y = blobs(180, 20)


class Remembering(GaussianNB):
    """Keeps its train rows, which the last column numbers."""

    def fit(self, X, y):
        self.rows_ = X[:, -1].astype(int)
        return super().fit(X, y)


def train_rows(**keywords):
    """Return the curve, and the rows of each fit by size and split."""
    rows = np.column_stack([X, np.arange(200)])
    curve = evaluate_learning_curve(
        Remembering(), rows, y, return_estimator=True, **keywords
    )
    return curve, [[fit.rows_ for fit in each.estimators] for each in curve.evaluations]


def test_smaller_train_sets_are_nested_stratified_and_never_tested():
    curve, trains = train_rows(cv=5)
    assert curve.sizes.tolist() == [10, 20, 40, 80, 160]
    found = curve.evaluations[0].predictions
    for split in range(5):
        sets = [set(by_split[split]) for by_split in trains]
        assert sets == sorted(sets, key=len)
        assert all(small < large for small, large in pairwise(sets))
        assert [y[list(each)].sum() for each in sets] == [1, 2, 4, 8, 16]
        assert not sets[-1] & set(found.row[found.split == split])


def test_groups_stay_whole():
    groups = np.arange(200) % 40
    _, trains = train_rows(groups=groups, cv=4, train_sizes=[0.3, 1.0])
    assert all(set(np.bincount(groups[rows])) <= {0, 5} for rows in trains[0])
    assert {len(rows) for rows in trains[0]} == {45}


def test_with_times_the_latest_rows_are_kept():
    times = np.random.RandomState(0).permutation(200)
    _, (few, many) = train_rows(times=times, cv=2, train_sizes=[50, 1.0])
    for some, every in zip(few, many, strict=True):
        assert sorted(times[some]) == sorted(times[every])[-50:]


def test_the_largest_size_is_the_usual_evaluation():
    curve = evaluate_learning_curve(Ridge(), *line(), train_sizes=3)
    assert curve.evaluations[-1].metrics == evaluate(Ridge(), *line()).metrics
    assert "a model trained on 64 rows" in " ".join(str(curve.evaluations[-1]).split())
    errors = curve.to_frame()["root_mean_squared_error"]
    assert curve.gain.value == pytest.approx(errors[64] - errors[32])


def test_a_model_that_is_short_of_rows_is_helped_by_more():
    rng = np.random.RandomState(0)
    rows = rng.randn(200, 60)
    curve = evaluate_learning_curve(Ridge(), rows, rows.sum(axis=1) + rng.randn(200))
    assert curve.gain.high < 0
    assert "More rows still helped" in str(curve)


def test_on_noise_more_rows_are_rarely_said_to_help():
    rng, claims = np.random.RandomState(0), 0
    for _ in range(25):
        data = rng.randn(100, 5), np.arange(100) % 2
        keywords = {"train_sizes": 2, "scoring": "accuracy"}
        claims += "still helped" in str(
            evaluate_learning_curve(NearestCentroid(), *data, **keywords)
        )
    assert claims <= 2


def test_the_curve_falls_towards_the_bayes_bound():
    problem = problems.twonorm()
    data = problem.sample(400, random_state=0)
    curve = evaluate_learning_curve(
        LinearDiscriminantAnalysis(), *data, bayes=problem, cv=4
    )
    errors, bound = (each.get_ydata() for each in curve.plot().lines)
    assert errors == pytest.approx(curve.to_frame()["error_rate"].to_numpy())
    assert bound[0] == problem.bayes_error().value < errors[-1] + 0.02 < errors[0]
    assert "<img" in curve.to_html()
    assert str(from_dict(curve.to_dict(predictions=True))) == str(curve)


def test_a_size_that_is_too_small_for_the_model_is_named():
    curve = evaluate_learning_curve(KNeighborsClassifier(15), X, y, cv=5)
    assert (list(curve.failures), curve.sizes[0]) == ([10], 20)
    assert "On 10 rows the model failed" in str(curve)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"train_sizes": 1}, "at least 2"),
        ({"train_sizes": [0.5]}, "at least 2"),
        ({"train_sizes": [50, 500]}, "up to 160; got 500"),
        ({"train_sizes": [0.5, 1.5]}, "got 1.5"),
        ({"train_sizes": [80, 0.5]}, "They coincide"),
        ({"cv": LeaveOneOut()}, "more than one row"),
        ({"estimator": KNeighborsClassifier(170)}, "n_neighbors"),
        ({"estimator": GaussianNB().fit(X, y), "cv": "prefit"}, "to retrain on"),
    ],
)
def test_bad_input_gets_a_short_error(keywords, message):
    with pytest.raises(ValueError, match=message):
        evaluate_learning_curve(
            **{"estimator": GaussianNB(), "X": X, "y": y, **keywords}
        )
