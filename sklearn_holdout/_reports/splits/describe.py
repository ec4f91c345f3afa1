"""Auditing any splitter."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from ..._data import Labels, brief, count_rows, encode_strata
from ..._data.limits import check_class_counts, check_splits
from ..._splitters import default_splitter
from ..._splitters.leakage import as_positions, read_groups_and_times, split_keywords
from ..._splitters.splits import count_splits
from .audit import SplitAudit
from .summary import SplitSummary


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
    n_classes = len(strata.values) if isinstance(strata, Labels) else 0
    splits = _splits_of(cv, X, y, groups, times, n_classes)
    groups, times = read_groups_and_times(cv, X, groups, times)
    audit = SplitAudit(n_rows, strata, groups, times)
    for train, test in splits:
        audit.add(as_positions(train, n_rows), as_positions(test, n_rows))
    return audit.summary(type(cv).__name__ if hasattr(cv, "split") else "Given splits")


def _splits_of(
    cv: Any, X: Any, y: Any, groups: Any, times: Any, n_classes: int
) -> Iterable[Any]:
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise TypeError(
            "cv must be a splitter, a number of folds or an iterable of (train, test); "
            f"got {brief(cv)}. Try KFold(5)."
        )
    if not hasattr(cv, "split"):
        return cv
    keywords = split_keywords(cv, groups, times)
    n_splits = count_splits(cv, X, y, keywords)
    check_splits(n_splits, count_rows(X), "audit")
    check_class_counts(n_splits, n_classes)
    return cv.split(X, y, **keywords)
