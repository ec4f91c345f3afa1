"""Swapping the import keeps the very indices."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import model_selection as theirs

import sklearn_holdout as ours

from .helpers import ignore_missing_classes, listed

seeds = st.integers(0, 2**32 - 1)


def assert_same(our_cv, their_cv, y):
    with warnings.catch_warnings(action="ignore"):
        expected = listed(their_cv.split(y, y))
    assert listed(our_cv.split(y, y)) == expected


@given(st.integers(9, 90), st.integers(2, 9), seeds)
def test_kfold(n_rows, k, seed):
    y = np.zeros(n_rows)
    assert_same(ours.KFold(k), theirs.KFold(k), y)
    shuffled = theirs.KFold(k, shuffle=True, random_state=seed)
    assert_same(ours.KFold(k, random_state=seed), shuffled, y)
    options = {"n_splits": k, "n_repeats": 3, "random_state": seed}
    assert_same(ours.KFold(**options), theirs.RepeatedKFold(**options), y)


@ignore_missing_classes
@settings(max_examples=100)
@given(st.integers(0, 150), st.integers(1, 80), st.integers(2, 9), seeds)
def test_stratified_kfold(n_rows, n_classes, k, seed):
    rng = np.random.RandomState(seed)
    y = rng.permutation(np.r_[[3] * k, rng.randint(n_classes, size=n_rows)])
    y = [y, y.astype(str), y * 1e9, y > 2][seed % 4]
    assert_same(ours.StratifiedKFold(k), theirs.StratifiedKFold(k), y)
    options = {"n_splits": k, "n_repeats": 2, "random_state": seed}
    repeated = theirs.RepeatedStratifiedKFold(**options)
    assert_same(ours.StratifiedKFold(**options), repeated, y)


def test_more_folds_than_a_byte_can_number():
    y = np.arange(900) % 3
    for name in ("KFold", "StratifiedKFold"):
        pair = (
            getattr(m, name)(300, shuffle=True, random_state=1) for m in (ours, theirs)
        )
        assert_same(*pair, y)


def test_leave_one_out():
    assert_same(ours.LeaveOneOut(), theirs.LeaveOneOut(), np.zeros(7))


@settings(max_examples=150)
@given(
    st.integers(2, 60),
    st.integers(2, 6),
    st.none() | st.integers(1, 30),
    st.none() | st.integers(1, 12),
    st.integers(0, 5),
)
def test_time_series_split(n_rows, k, max_train_size, test_size, gap):
    options = {"max_train_size": max_train_size, "test_size": test_size, "gap": gap}
    X, cv = np.zeros(n_rows), ours.TimeSeriesSplit(k, **options)
    try:
        expected = listed(theirs.TimeSeriesSplit(k, **options).split(X))
    except ValueError:
        with pytest.raises(ValueError, match="nothing to train on"):
            cv.split(X)
    else:
        assert listed(cv.split(X)) == expected


@given(
    st.integers(20, 90),
    st.sampled_from([0.25, 0.375, 3]),
    st.sampled_from([None, 0.5, 7]),
    seeds,
)
def test_holdout_and_train_test_split(n_rows, test_size, train_size, seed):
    y = np.arange(n_rows)
    options = {"test_size": test_size, "train_size": train_size, "random_state": seed}
    assert_same(
        ours.Holdout(n_repeats=3, **options), theirs.ShuffleSplit(3, **options), y
    )
    for shuffle in (True, False):
        parts = (
            m.train_test_split(y, shuffle=shuffle, **options) for m in (ours, theirs)
        )
        np.testing.assert_equal(*parts)
