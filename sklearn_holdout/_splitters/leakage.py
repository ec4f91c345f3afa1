"""Finding what a split lets through from test to train, in linear time."""

import inspect
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import (
    IntArray,
    Labels,
    brief,
    count_rows,
    encode_labels,
    encode_times,
    find_times,
)
from . import LeaveOneOut, RandomSplitter, TimeSeriesSplit

# The split methods that warn when they are given groups.
_IGNORING_GROUPS = {
    splitter.split
    for splitter in (
        LeaveOneOut,
        model_selection.KFold,
        model_selection.LeaveOneOut,
        model_selection.LeavePOut,
        model_selection.PredefinedSplit,
        model_selection.RepeatedKFold,
        model_selection.RepeatedStratifiedKFold,
        model_selection.ShuffleSplit,
        model_selection.StratifiedKFold,
        model_selection.StratifiedShuffleSplit,
        model_selection.TimeSeriesSplit,
    )
}


def split_keywords(cv: Any, groups: Any = None, times: Any = None) -> dict[str, Any]:
    """Return those of ``groups`` and ``times`` that ``cv.split`` has a use for."""
    if groups is None and times is None:
        return {}
    parameters = inspect.signature(cv.split).parameters
    keywords = {"times": times} if times is not None and "times" in parameters else {}
    if isinstance(cv, RandomSplitter):
        uses_groups = cv.uses_groups
    elif isinstance(cv, TimeSeriesSplit):
        uses_groups = times is None
    else:
        uses_groups = getattr(type(cv), "split", None) not in _IGNORING_GROUPS and any(
            name == "groups" or parameter.kind is parameter.VAR_KEYWORD
            for name, parameter in parameters.items()
        )
    if groups is not None and uses_groups:
        keywords["groups"] = groups
    return keywords


def as_positions(side: Any, n_rows: int) -> IntArray:
    """Check one side of a split that the user made."""
    rows = np.asarray(side)
    if rows.dtype == bool and rows.shape == (n_rows,):
        return rows.nonzero()[0]
    if rows.ndim == 1 and (
        not len(rows)
        or (rows.dtype.kind in "iu" and -n_rows <= rows.min() and rows.max() < n_rows)
    ):
        return rows.astype(np.intp, copy=False)
    raise ValueError(
        f"cv must yield positions of rows, from 0 to {n_rows - 1:,}; got {brief(side)}."
        " Index labels are not positions."
    )


def shared_rows(train: IntArray, test: IntArray, n_rows: int) -> IntArray:
    """Return the rows that are on both sides, ascending."""
    in_train, in_test = np.zeros((2, n_rows), dtype=bool)
    in_train[train] = True
    in_test[test] = True
    return (in_train & in_test).nonzero()[0]


def shared_groups(train: IntArray, test: IntArray, codes: IntArray) -> IntArray:
    """Return the codes, from ``encode_labels``, of the groups on both sides."""
    return shared_rows(codes[train], codes[test], len(codes))


def future_rows(train: IntArray, test: IntArray, ranks: IntArray) -> IntArray:
    """Return the train rows that do not precede every test row.

    ``ranks`` are the codes from ``encode_times``. A time on both sides counts.
    """
    return train[ranks[train] >= ranks[test].min(initial=len(ranks))]


def read_groups_and_times(
    cv: Any, X: Any, groups: Any, times: Any
) -> tuple[Labels | None, Labels | None]:
    """Return what the splits must keep apart, finding times where ``cv`` would."""
    n_rows = count_rows(X)
    if times is not None:
        times = encode_times(times, "times", n_rows)
    elif isinstance(cv, TimeSeriesSplit):
        times, groups = find_times(X, groups, None, n_rows), None
    elif isinstance(cv, model_selection.TimeSeriesSplit):
        times = find_times(X, None, None, n_rows)
    groups = None if groups is None else encode_labels(groups, "groups", n_rows)
    return groups, times
