"""How the held-out predictions depend on each other."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._data import FloatArray, IntArray, factorize
from .._splitters.splits import Splits

# Overlapping test sets smaller than this are pooled: alone, each says too little.
_LEAST_ROWS_TO_SCORE = 10
# Rows in time order are cut into this many stretches, taken as independent, unless
# a few forward folds that do not overlap already are such stretches.
_STRETCHES = 10


class Clusters(NamedTuple):
    """Rows whose errors may go together, and which the jackknife deletes as one.

    Attributes
    ----------
    kind : str
        "group", "time" or "period".
    codes : ndarray of shape (n_predictions,)
        Each prediction's cluster, from 0 to ``n_distinct - 1``.
    cells : ndarray of shape (n_predictions,)
        Its pair of cluster and repeat, from 0 to ``n_cells - 1``.
    """

    kind: str
    codes: IntArray
    cells: IntArray
    n_cells: int
    n_distinct: int


@dataclass(frozen=True)
class Design:
    """Which rows were held out together, in the order of the splits.

    A repeat is a run of splits whose predictions are pooled. A segment is a split or,
    if splits test one row, a repeat.

    Attributes
    ----------
    rows : ndarray of shape (n_predictions,)
        The row that each prediction is for.
    bounds : ndarray of shape (n_splits + 1,)
        Where each split's predictions start, and where the last ones end.
    repeat_of_split : ndarray of shape (n_splits,)
        Ascending from 0.
    test_to_train : float
        The ratio of test rows to train rows, over all splits.
    weights : ndarray of shape (n_predictions,) or None
        At most 1. None if they are all equal.
    groups, times : ndarray of shape (n_predictions,) or None
        The code of each prediction's group, and its rank in time.
    is_rebalanced : bool
        Whether splits that leave out a row or group all train on the same class counts.
    forecasts : ndarray of shape (n_rules, n_splits, n_columns) or None
        Forward in time, the constants known when each split's window starts.
    n_splits_left_out : int
        For a part of a report's predictions, how many splits have none in it.
    """

    rows: IntArray
    bounds: IntArray
    repeat_of_split: IntArray
    test_to_train: float
    weights: FloatArray | None = None
    groups: IntArray | None = None
    times: IntArray | None = None
    is_rebalanced: bool = False
    forecasts: FloatArray | None = None
    n_splits_left_out: int = 0

    @classmethod
    def of(
        cls,
        splits: Splits,
        *,
        weights: FloatArray | None = None,
        groups: IntArray | None = None,
        times: IntArray | None = None,
        is_rebalanced: bool = False,
    ) -> "Design":
        """Describe splits, given each row's weight, group code and rank in time."""
        rows = splits.test_rows
        return cls(
            rows,
            splits.bounds,
            _find_repeats(splits),
            len(rows) / max(1, int(splits.train_sizes.sum())),
            relative_weights(_at(weights, rows)),
            _at(groups, rows),
            _at(times, rows),
            is_rebalanced,
        )

    def take(self, predictions: IntArray) -> "Design":
        """Keep the predictions at these ascending positions, and their splits."""
        bounds = predictions.searchsorted(self.bounds)
        is_kept = np.diff(bounds) > 0
        return replace(
            self,
            rows=self.rows[predictions],
            bounds=np.append(bounds[:-1][is_kept], len(predictions)),
            repeat_of_split=factorize(self.repeat_of_split[is_kept]).codes,
            weights=relative_weights(_at(self.weights, predictions)),
            groups=_at(self.groups, predictions),
            times=_at(self.times, predictions),
            forecasts=_at(self.forecasts, np.s_[:, is_kept]),
            n_splits_left_out=self.n_splits_left_out + int(np.sum(~is_kept)),
        )

    @cached_property
    def for_ranking(self) -> "Design":
        """The design for metrics that compare rows, which pools rebalanced splits.

        Their scores share a scale, and a held-out group may be all of one class.
        """
        if not self.is_rebalanced or self.n_splits in (1, len(self.rows)):
            return self
        bounds = np.arange(len(self.rows) + 1)
        return replace(
            self, bounds=bounds, repeat_of_split=self.repeats, forecasts=None
        )

    @cached_property
    def splits(self) -> IntArray:
        """Each prediction's split."""
        return np.arange(self.n_splits).repeat(np.diff(self.bounds))

    @cached_property
    def repeats(self) -> IntArray:
        """Each prediction's repeat."""
        return self.repeat_of_split.repeat(np.diff(self.bounds))

    @property
    def segments(self) -> IntArray:
        """Each prediction's segment."""
        return self.repeats if self.has_one_row_tests else self.splits

    @cached_property
    def repeat_of_segment(self) -> IntArray:
        repeats = self.repeat_of_split
        return np.unique(repeats) if self.has_one_row_tests else repeats

    @cached_property
    def n_distinct_rows(self) -> int:
        return _count_distinct(self.rows)

    @cached_property
    def clusterings(self) -> tuple[Clusters, ...]:
        """The groups, then the times, unless each row has one of its own."""
        found = []
        if self.groups is not None:
            found.append(_cluster("group", self.groups, self.repeats))
        overlaps = len(self.rows) > self.n_distinct_rows
        has_own_stretches = 1 < self.n_splits <= _STRETCHES and not (
            overlaps or self.n_splits_left_out
        )
        if self.times is not None and not has_own_stretches:
            ranks, distinct = factorize(self.times)
            stretches = ranks * _STRETCHES // len(distinct)
            found.append(_cluster("period", stretches, self.repeats))
        elif self.times is not None:
            found.append(_cluster("time", self.times, self.repeats))
        return tuple(each for each in found if each.n_distinct < self.n_distinct_rows)

    @property
    def n_splits(self) -> int:
        return len(self.bounds) - 1

    @property
    def n_repeats(self) -> int:
        return int(self.repeat_of_split[-1]) + 1

    @property
    def has_one_row_tests(self) -> bool:
        return self.n_splits == len(self.rows) > 1

    @property
    def is_one_plain_test(self) -> bool:
        """Whether one model met independent rows of equal weight."""
        return self.n_splits == 1 and self.weights is None and not self.clusterings

    @property
    def can_test(self) -> bool:
        """Whether a test holds its level, as none does near leave-one-out."""
        return self.n_splits == 1 or len(self.rows) > 2 * self.n_splits

    @property
    def coverage(self) -> float:
        """The predictions in a repeat, for each row that is ever tested."""
        return len(self.rows) / self.n_repeats / self.n_distinct_rows

    def pool(self, by_segment: FloatArray) -> FloatArray:
        """Add up the segments of each repeat."""
        starts = np.searchsorted(self.repeat_of_segment, np.arange(self.n_repeats))
        return np.add.reduceat(by_segment, starts, axis=0)

    def for_each_row(self, by_repeat: FloatArray) -> FloatArray:
        """Return each prediction's entry, in a form that broadcasts."""
        return by_repeat if len(by_repeat) == 1 else by_repeat[self.repeats]


def _at(column: Any, positions: Any) -> Any:
    return None if column is None else column[positions]


def relative_weights(weights: FloatArray | None) -> FloatArray | None:
    """Divide by the largest, which keeps the squares of any weights in range."""
    return None if weights is None or not np.ptp(weights) else weights / weights.max()


def _count_distinct(rows: IntArray) -> int:
    return int(np.count_nonzero(np.bincount(rows)))


def _find_repeats(splits: Splits) -> IntArray:
    """Return each split's repeat, whichever splitter made them."""
    rows, starts = splits.test_rows, splits.bounds[:-1]
    n_distinct = _count_distinct(rows)
    if len(rows) == n_distinct:
        return np.zeros(splits.n_splits, dtype=np.intp)
    rounds = np.arange(0, len(rows), n_distinct)
    if np.isin(rounds, starts).all() and all(
        _count_distinct(rows[first : first + n_distinct]) == n_distinct
        for first in rounds
    ):
        return starts // n_distinct
    if len(rows) < _LEAST_ROWS_TO_SCORE * splits.n_splits:
        return np.zeros(splits.n_splits, dtype=np.intp)
    return np.arange(splits.n_splits)


def _cluster(kind: str, labels: IntArray, repeats: IntArray) -> Clusters:
    codes, distinct = factorize(labels)
    cells, occupied = factorize(repeats * len(distinct) + codes)
    return Clusters(kind, codes, cells, len(occupied), len(distinct))
