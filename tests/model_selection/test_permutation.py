import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import model_selection
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout as ours

from ..shortcuts.parity import make_data
from .oracle import both
from .spy import GROUPS, YEARS, Spy, X, y


def assert_same_test(found, expected):
    assert found[0] == pytest.approx(expected[0])
    np.testing.assert_allclose(found[1], expected[1], atol=1e-10)
    assert found[2] == expected[2]


@pytest.mark.parametrize(
    ("model", "n_classes", "options"),
    [
        (Ridge(), 0, dict),
        (Ridge(), 0, lambda: {"params": {"sample_weight": np.arange(1.0, 31)}}),
        (Ridge(), 0, lambda: {"cv": model_selection.KFold(3).split(np.arange(30))}),
        (Ridge(), 0, lambda: {"scoring": lambda model, X, y: model.coef_[0]}),
        (RidgeClassifier(), 3, lambda: {"random_state": 7}),
        (DecisionTreeClassifier(random_state=0), 2, lambda: {"scoring": "f1"}),
        (
            RidgeClassifier(),
            2,
            lambda: {
                "cv": model_selection.GroupKFold(3),
                "groups": np.tile([*"cabdfe"], 5),
            },
        ),
        (
            Ridge(),
            0,
            lambda: {
                "random_state": (rng := np.random.RandomState(0)),
                "cv": model_selection.ShuffleSplit(3, random_state=rng),
            },
        ),
    ],
)
def test_a_permutation_test_agrees(model, n_classes, options):
    X, y = make_data(n_classes=n_classes)

    def call(library):
        given = {"cv": 3, "n_permutations": 6} | options()
        return library.permutation_test_score(model, X, pd.Series(y), **given)

    assert_same_test(*both(call))


def test_scores_that_tie_with_the_real_one_count_as_in_scikit_learn():
    data = np.random.default_rng(6).normal(size=(20, 1)), np.arange(20) % 2
    options = {"cv": 2, "scoring": "roc_auc", "n_permutations": 30}
    found, expected = both(
        lambda library: library.permutation_test_score(
            RidgeClassifier(), *data, **options
        )
    )
    is_tied = np.isclose(expected[1], expected[0])
    assert is_tied.any()
    assert [found[0], *found[1][is_tied]] == [expected[0], *expected[1][is_tied]]
    assert found[2] == expected[2]


def test_groups_limit_the_shuffling_and_leave_the_default_folds():
    options = {"groups": GROUPS, "n_permutations": 5}
    with pytest.warns(UserWarning, match="ignored"):
        expected = model_selection.permutation_test_score(Ridge(), X, y, **options)
    assert_same_test(ours.permutation_test_score(Ridge(), X, y, **options), expected)
    score, permuted, _ = ours.permutation_test_score(Ridge(), X, GROUPS**2.0, **options)
    np.testing.assert_allclose(permuted, score)


def test_times_give_forward_folds_at_every_depth(seen):
    model = model_selection.GridSearchCV(Spy(), {"knob": [0]}, cv=2)
    ours.permutation_test_score(model, X, y, times=YEARS, cv=2, n_permutations=2)
    assert [saw_future for _, saw_future in seen] == [False] * 18


def test_workers_change_nothing():
    expected = ours.permutation_test_score(Ridge(), X, y, n_permutations=5)
    with parallel_config(backend="threading"):
        found = ours.permutation_test_score(Ridge(), X, y, n_permutations=5, n_jobs=2)
    assert_same_test(found, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_permutations": 0}, "n_permutations"),
        ({"y": None}, "y must hold"),
        ({"groups": GROUPS[:5]}, "groups has 5"),
        ({"X": pd.DataFrame(X)[::-1], "groups": pd.Series(GROUPS)}, r"\.loc"),
        ({"scoring": ["r2"]}, "one name or scorer"),
        ({"cv": ours.LeaveOneOut()}, "folds of one row"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ours.permutation_test_score(Ridge(), **{"X": X, "y": y} | options)
