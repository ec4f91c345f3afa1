"""Drawing the splits that ``cv``, ``groups`` and ``times`` ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._data import Labels, Seed, brief, count_rows
from ..._data.limits import check_splits
from ..._splitters.leakage import find_leaks
from ..._splitters.splits import (
    Splits,
    count_splits,
    draw_splits,
    is_fold_count,
    read_cv,
)
from ..._splitters.traits import split_keywords, traits_of
from .dependence import Dependence, read_dependence
from .findings import Finding, inspect_splits

_FOLDS = _REPEATS = 5
# From so many rows or groups, fewer repeats give the same coverage, provided
# that no class is rarer than in the study that shows it (doc/evidence.rst).
_UNITS_FOR_THREE_REPEATS = 20_000
_UNITS_FOR_ONE_PASS = 100_000
_RAREST_CLASS_FOR_FEWER_REPEATS = 500
_TAKEN_BY = {
    "strata": "Leave it out, or pass a stratified splitter as cv",
    "label_end": "Pass times, and leave cv out or use sklearn_holdout.TimeSeriesSplit",
}


@dataclass(frozen=True)
class DrawnDesign:
    """Splits that were drawn once, and what is known of them.

    Attributes
    ----------
    splitter : splitter, iterable of (train, test) or "prefit"
        What gave the splits.
    splits : Splits
    dependence : Dependence
        What ties the rows together.
    findings : list of Finding
        The leaks, and whatever else a user should know.
    """

    splitter: Any
    splits: Splits
    dependence: Dependence
    findings: list[Finding]

    @property
    def goes_forward(self) -> bool:
        """Whether train precedes test, in time or else in the order of the rows."""
        return bool(self.dependence.times) or traits_of(self.splitter).goes_forward


def draw_design(
    cv: Any,
    X: Any,
    y: Any,
    *,
    targets: np.ndarray | None,
    classes: Labels | None,
    stratify: bool,
    per_row: Mapping[str, Any],
    shuffle: bool = False,
    random_state: Seed = None,
    for_differences: bool = False,
) -> DrawnDesign:
    """Draw the splits and inspect them. Leaks are listed, and not raised.

    Parameters
    ----------
    cv, X, y
        As the user gave them. ``"prefit"`` is one split that tests every row.
    targets : ndarray of shape (n_rows,) or (n_rows, n_outputs), or None
        ``y`` as numbers or codes.
    classes : Labels or None
        ``y``, if it holds one class for each row.
    stratify, shuffle, random_state
        For the folds that we choose, which are repeated only if shuffled.
    for_differences : bool
        Whether models will be compared, which takes repeats however many the rows.
    per_row : mapping
        ``groups`` and ``times``, which may be None, and other keywords for ``split``.
    """
    others = dict(per_row)
    groups, times = others.pop("groups"), others.pop("times")
    dependence = read_dependence(cv, X, groups, times, targets, classes)
    if is_fold_count(cv):
        n_folds, n_repeats = cv, 1
        if cv is None:
            n_folds, n_repeats = _default_size(X, dependence, classes, for_differences)
        splitter = read_cv(
            n_folds,
            stratify=stratify,
            grouped=dependence.clusters is not None,
            timed=dependence.times is not None,
            n_repeats=n_repeats if shuffle else 1,
            shuffle=shuffle,
            random_state=random_state,
            quiet=True,
        )
        splits = _draw_own(splitter, X, y, dependence, groups, times, others)
    elif is_prefit(cv):
        splitter, rows = cv, np.arange(count_rows(X))
        splits = Splits(len(rows), rows, np.array([0, len(rows)]), [rows[:0]])
    else:
        splitter = read_cv(cv)
        splits = _draw(splitter, X, y, groups, times, others)
        dependence = _adopt_index_dates(splits, dependence)
    findings = inspect_splits(splits, dependence, classes)
    return DrawnDesign(splitter, splits, dependence, findings)


def is_prefit(cv: Any) -> bool:
    """Tell whether models are scored as they are, with all rows as the test set."""
    if isinstance(cv, str) and cv != "prefit":
        raise TypeError(
            'cv must be None, a number of folds, a splitter, "prefit" or an iterable '
            f"of (train, test); got {brief(cv)}. For one holdout, try Holdout(0.25)."
        )
    return isinstance(cv, str)


def _default_size(
    X: Any, dependence: Dependence, classes: Labels | None, for_differences: bool
) -> tuple[int, int]:
    """Return the folds and the repeats of the default design."""
    if dependence.times:
        return min(_FOLDS, max(2, len(dependence.times.values) - 1)), 1
    clusters = dependence.clusters
    n_units = count_rows(X) if clusters is None else len(clusters.values)
    if n_units <= _FOLDS:
        # If each is held out in turn, a repeat would give the same folds.
        return max(2, n_units), 1
    if n_units < _UNITS_FOR_THREE_REPEATS or (
        classes is not None
        and np.bincount(classes.codes).min() < _RAREST_CLASS_FOR_FEWER_REPEATS
    ):
        return _FOLDS, _REPEATS
    return _FOLDS, 3 if n_units < _UNITS_FOR_ONE_PASS or for_differences else 1


def _draw_own(
    splitter: Any,
    X: Any,
    y: Any,
    dependence: Dependence,
    groups: Any,
    times: Any,
    others: Mapping[str, Any],
) -> Splits:
    """Draw our own folds, and explain a failure that an undeclared tie causes."""
    cause = None
    if dependence.has_times_from_index:
        cause = "The dates in the index of X are the times"
    elif dependence.clusters and dependence.clusters is not dependence.groups:
        groups = dependence.clusters.codes
        cause = "Copied rows, and spellings of one name, form one group"
    try:
        return _draw(splitter, X, y, groups, times, others)
    except ValueError as error:
        if cause is None:
            raise
        raise ValueError(f"{error} {cause}, unless cv is a splitter.") from None


def _draw(
    splitter: Any, X: Any, y: Any, groups: Any, times: Any, others: Mapping[str, Any]
) -> Splits:
    keywords = split_keywords(splitter, groups, times, **others)
    for name in others.keys() - keywords.keys():
        if others[name] is not None:
            raise ValueError(
                f"params holds {name}, which this {type(splitter).__name__} does not "
                f"take. {_TAKEN_BY[name]}."
            )
    if not traits_of(splitter).is_plain_leave_one_out:
        check_splits(count_splits(splitter, X, y, keywords), count_rows(X), "draw")
    return draw_splits(splitter, X, y, **keywords)


def _adopt_index_dates(splits: Splits, dependence: Dependence) -> Dependence:
    """Take the dates in the index as times if a user's splits do go forward."""
    dates = dependence.index_dates
    if dates is None or "future" in find_leaks(splits, times=dates):
        return dependence
    copies = dependence.copies if dependence.groups else None
    return replace(dependence, times=dates, copies=copies)
