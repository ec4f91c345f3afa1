"""Auditing any splitter."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from .._inputs import (
    IntArray,
    Labels,
    brief,
    count_rows,
    encode_labels,
    encode_strata,
    encode_times,
    find_times,
)
from .._splitters import TimeSeriesSplit, default_splitter
from .leaks import split_keywords
from .split_audit import SplitAudit
from .split_summary import SplitSummary

# Splits times rows: leave-one-out on 100,000 rows.
_MOST_ROW_VISITS = 10**10


def describe_splits(
    cv: Any, X: Any, y: Any = None, *, groups: Any = None, times: Any = None
) -> SplitSummary:
    """Summarise the splits of any splitter, and look for leaks and gaps.

    The leaks are rows or groups on both sides, and training on the future. The gaps
    are empty sides and missing classes; a test set of one row is not expected to hold
    every class. Where train wholly precedes test in time, a group may recur.

    Parameters
    ----------
    cv : splitter, int or iterable of (train, test)
        Any object with a ``split`` method, or the splits themselves. A number is that
        many unshuffled folds: stratified if ``y`` holds classes, grouped if there are
        ``groups``, and going forward if there are ``times``.
    X : array-like of shape (n_samples, n_features)
        The data.
    y : array-like of shape (n_samples,) or (n_samples, n_columns), default=None
        The target, whose classes are counted.
    groups : array-like of shape (n_samples,), default=None
        Each row's group. Checked whether or not the splitter takes it.
    times : array-like of shape (n_samples,), default=None
        Each row's time, likewise. For a ``TimeSeriesSplit``, the default is the date
        index of ``X``.

    Returns
    -------
    SplitSummary

    Examples
    --------
    >>> from sklearn_holdout import KFold, describe_splits
    >>> describe_splits(KFold(2), range(6), groups=list("aabbcc"))
    KFold: 2 splits of 6 rows
    <BLANKLINE>
    split  train rows  test rows  train groups  test groups
        0           3          3             2            2
        1           3          3             2            2
    <BLANKLINE>
    Groups are on both sides in 2 of 2 splits; in split 0: 'b'.
    These splits leak, so scores on them are likely to be too good.
    """
    if not (n_rows := count_rows(X)):
        raise ValueError("X must have rows to split; got none.")
    strata = None if y is None else encode_strata(y, "y", n_rows)
    if cv is None or isinstance(cv, Integral):
        cv = default_splitter(
            5 if cv is None else int(cv),
            stratify=isinstance(strata, Labels),
            grouped=groups is not None,
            timed=times is not None,
        )
    splits = _splits_of(cv, X, y, groups, times)
    if times is not None:
        times = encode_times(times, "times", n_rows)
    elif isinstance(cv, TimeSeriesSplit):
        times, groups = find_times(X, groups, None, n_rows), None
    elif isinstance(cv, model_selection.TimeSeriesSplit):
        times = find_times(X, None, None, n_rows)
    groups = None if groups is None else encode_labels(groups, "groups", n_rows)
    audit = SplitAudit(n_rows, strata, groups, times)
    for train, test in splits:
        audit.add(_as_positions(train, n_rows), _as_positions(test, n_rows))
    return audit.summary(type(cv).__name__ if hasattr(cv, "split") else "Given splits")


def _splits_of(cv: Any, X: Any, y: Any, groups: Any, times: Any) -> Iterable[Any]:
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise TypeError(
            "cv must be a splitter, a number of folds or an iterable of (train, test); "
            f"got {brief(cv)}. Try KFold(5)."
        )
    if not hasattr(cv, "split"):
        return cv
    keywords = split_keywords(cv, groups, times)
    if isinstance(cv, model_selection.BaseCrossValidator):
        n_splits = cv.get_n_splits(X, y, keywords.get("groups"))
        if n_splits * count_rows(X) > _MOST_ROW_VISITS:
            raise ValueError(
                f"{n_splits:,} splits of {count_rows(X):,} rows are too many to audit: "
                f"the limit on their product is {_MOST_ROW_VISITS:,}. Pass fewer rows."
            )
    return cv.split(X, y, **keywords)


def _as_positions(side: Any, n_rows: int) -> IntArray:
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
