"""Splits by time and by hash. Where scikit-learn has none, the peer is by hand."""

from hashlib import sha256
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn import model_selection as theirs

import sklearn_holdout as ours

from ...harness import Race


def same_rows(our_splits, their_splits):
    for our_split, their_split in zip(our_splits, their_splits, strict=True):
        for our_rows, their_rows in zip(our_split, their_split, strict=True):
            np.testing.assert_array_equal(np.sort(our_rows), np.sort(their_rows))


def as_many(our_splits, their_splits):
    assert len(our_splits) == len(their_splits)


def sorted_then_split(data):
    order = data.time.argsort().to_numpy()
    return [(order[a], order[b]) for a, b in theirs.TimeSeriesSplit().split(order)]


def forward(data):
    cv = ours.TimeSeriesSplit()
    return Race(
        lambda: list(cv.split(data.X, times=data.time)),
        lambda: sorted_then_split(data),
        as_many,
    )


def backtest(data):
    starts = pd.date_range("2013-07-01", periods=7, freq="MS", tz="UTC")
    cv = ours.TimeSeriesSplit(6, start=starts[0], test_size="1M")
    known = data.time + pd.Timedelta(days=3)

    def by_hand():
        order = data.time.argsort().to_numpy()
        time, ends = data.time.iloc[order], known.iloc[order]
        tests = [time.between(a, b, "left") for a, b in pairwise(starts)]
        return [(order[ends < time[test].min()], order[test]) for test in tests]

    return Race(
        lambda: list(cv.split(data.X, times=data.time, label_end=known)),
        by_hand,
        same_rows,
    )


def new_groups(data):
    cv = ours.TimeSeriesSplit(new_groups=True)

    def by_hand():
        turns = pd.factorize(data.plane)[0] % 5
        return [
            (train[turns[train] != turn], test[turns[test] == turn])
            for turn, (train, test) in enumerate(sorted_then_split(data))
        ]

    return Race(
        lambda: list(cv.split(data.X, groups=data.plane, times=data.time)),
        by_hand,
        as_many,
    )


def latest_rows(data):
    def sort_first():
        order = data.time.argsort()
        X, y = data.X.iloc[order], data.late.iloc[order]
        return theirs.train_test_split(X, y, shuffle=False)

    return Race(
        lambda: ours.train_test_split(data.X, data.late, times=data.time, gap="1D"),
        sort_first,
        as_many,
    )


def stable_folds(data):
    cv = ours.GroupKFold(stable=True, random_state=0)
    return Race(
        lambda: list(cv.split(data.X, groups=data.plane)),
        lambda: list(theirs.GroupKFold().split(data.X, groups=data.plane)),
        as_many,
    )


def stable_rows(data):
    ids = pd.Series(np.arange(len(data.X))).map("booking {}".format).sample(frac=1)
    ids = ids.reset_index(drop=True)

    def by_hand():
        is_test = ids.map(lambda name: sha256(f"0:0:{name}".encode()).digest()[0] < 64)
        return data.X[~is_test], data.X[is_test]

    return Race(
        lambda: ours.train_test_split(data.X, groups=ids, stable=True, random_state=0),
        by_hand,
        lambda a, b: pd.testing.assert_frame_equal(a[1], b[1]),
    )


def rebalanced(data):
    arguments = (
        data.X,
        data.late,
        data.X["origin"] + (data.time.dt.hour % 4).astype(str),
    )
    cv = ours.LeaveOneGroupOut(rebalance=True, random_state=0)
    return Race(
        lambda: list(cv.split(*arguments)),
        lambda: list(theirs.LeaveOneGroupOut().split(*arguments)),
        as_many,
    )


def audit(data):
    splits = list(theirs.GroupKFold().split(data.X, groups=data.plane))

    def by_hand():
        rows = pd.util.hash_pandas_object(data.X, index=False)
        counts = [
            data.late.iloc[side].value_counts() for both in splits for side in both
        ]
        leaks = [
            column.iloc[test].isin(column.iloc[train].unique()).any()
            for train, test in splits
            for column in (data.plane, rows)
        ]
        return any(leaks) or min(map(len, counts)) < 2

    def check(summary, has_problems):
        assert bool(summary.problems) == has_problems

    return Race(
        lambda: ours.describe_splits(splits, data.X, data.late, groups=data.plane),
        by_hand,
        check,
    )


RACES = {
    "TimeSeriesSplit on dates": forward,
    "monthly backtest, label_end": backtest,
    "TimeSeriesSplit, new groups": new_groups,
    "train_test_split, times and gap": latest_rows,
    "GroupKFold, stable": stable_folds,
    "train_test_split, stable rows": stable_rows,
    "LeaveOneGroupOut, rebalanced": rebalanced,
    "describe_splits": audit,
}
