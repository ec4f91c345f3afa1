"""Auditing any splitter."""

from typing import Any

import numpy as np

from ..._data import (
    Indicators,
    Labels,
    Strata,
    check_indices,
    count_rows,
    encode_strata,
    hash_weights,
)
from ..._data.limits import check_splits
from ..._splitters.splits import is_fold_count, read_cv
from ..design import draw_design
from .audit import audit_splits
from .summary import SplitSummary


def describe_splits(
    cv: Any, X: Any, y: Any = None, *, groups: Any = None, times: Any = None
) -> SplitSummary:
    """Summarise the splits of any splitter, and look for leaks and gaps.

    The leaks are those that a report would find: rows, groups or copies of a row on
    both sides, and training on the future. The gaps are empty sides and missing
    classes; a test set of one row is not expected to hold every class.

    Parameters
    ----------
    cv : splitter, int or iterable of (train, test)
        Any object with a ``split`` method, or the splits themselves. A number is that
        many unshuffled folds: stratified if ``y`` holds classes, grouped if there are
        ``groups`` or copied rows, and going forward if there are ``times``.
    X : array-like of shape (n_samples, n_features)
        The data.
    y : array-like of shape (n_samples,) or (n_samples, n_columns), default=None
        The target, whose classes are counted.
    groups : array-like of shape (n_samples,), default=None
        Each row's group. Checked whether or not the splitter takes it.
    times : array-like of shape (n_samples,), default=None
        Each row's time, likewise. Without ``groups``, the default is a date index
        of ``X``.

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
    per_row = {"groups": groups, "times": times}
    check_indices({"X": X, "y": y, **per_row}, check_all=True)
    strata = None if y is None else encode_strata(y, "y", n_rows)
    classes = strata if isinstance(strata, Labels) else None
    drawn = draw_design(
        cv if is_fold_count(cv) else read_cv(cv),
        X,
        y,
        targets=_as_numbers(strata),
        classes=classes,
        stratify=classes is not None,
        per_row=per_row,
    )
    check_splits(drawn.splits.n_splits, n_rows, "audit")
    splitter = drawn.splitter
    name = type(splitter).__name__ if hasattr(splitter, "split") else "Given splits"
    return audit_splits(
        name, drawn, strata if isinstance(strata, Labels | Indicators) else None
    )


def _as_numbers(strata: Strata | None) -> np.ndarray | None:
    """Return a number for each row, the same where ``y`` is."""
    if isinstance(strata, Indicators):
        return strata.matrix.astype(np.uint64) @ hash_weights(len(strata.names))
    return None if strata is None else strata.codes
