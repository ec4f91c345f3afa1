"""How the held-out predictions depend on each other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._data import FloatArray, IntArray, factorize
from .._splitters.splits import Splits

# Overlapping test sets smaller than this are pooled: alone, each says too little.
_LEAST_ROWS_TO_SCORE = 10
# Rows in time order are cut into this many stretches, taken as independent, unless
# a few forward folds already are such stretches.
_STRETCHES = 10


class Clusters(NamedTuple):
    """Rows that stand or fall together. ``cells`` keep the repeats apart."""

    kind: str
    codes: IntArray
    cells: IntArray
    n_cells: int
    n_distinct: int


@dataclass(frozen=True)
class Design:
    """Arrays have an entry per held-out prediction, ordered by split.

    A repeat is a run of splits whose predictions are pooled. A segment is a split or,
    if splits test one row, a repeat.
    """

    rows: IntArray
    bounds: IntArray
    repeats: IntArray
    segments: IntArray
    repeat_of_segment: IntArray
    weights: FloatArray | None
    clusterings: tuple[Clusters, ...]
    n_distinct_rows: int
    test_to_train: float
    # Whether splits that leave out a row or group all train on the same class counts.
    is_rebalanced: bool = False

    @classmethod
    def of(
        cls,
        folds: Splits,
        *,
        weights: FloatArray | None = None,
        groups: IntArray | None = None,
        times: IntArray | None = None,
        is_rebalanced: bool = False,
    ) -> "Design":
        """Describe folds, given each row's weight, group code and rank in time."""
        rows = folds.test_rows
        n_distinct = int(np.count_nonzero(np.bincount(rows)))
        repeat_of_split = _find_repeats(folds, n_distinct)
        repeats = repeat_of_split[folds.split_of_test_row]
        pooled = folds.has_one_row_tests
        clusterings = []
        if groups is not None:
            clusterings.append(_cluster("group", groups[rows], repeats))
        if times is not None and not 1 < folds.n_splits <= _STRETCHES:
            ranks, distinct = factorize(times[rows])
            stretches = ranks * _STRETCHES // len(distinct)
            clusterings.append(_cluster("period", stretches, repeats))
        elif times is not None:
            clusterings.append(_cluster("time", times[rows], repeats))
        if weights is not None:
            weights = weights[rows]
            # Dividing keeps the squares of huge or tiny weights in range.
            weights = weights / weights.max() if np.ptp(weights) else None
        return cls(
            rows,
            folds.bounds,
            repeats,
            repeats if pooled else folds.split_of_test_row,
            np.unique(repeat_of_split) if pooled else repeat_of_split,
            weights,
            tuple(each for each in clusterings if each.n_distinct < n_distinct),
            n_distinct,
            len(rows) / max(1, int(folds.train_sizes.sum())),
            is_rebalanced,
        )

    @property
    def n_splits(self) -> int:
        return len(self.bounds) - 1

    @property
    def n_repeats(self) -> int:
        return int(self.repeat_of_segment[-1]) + 1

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


def _find_repeats(folds: Splits, n_distinct: int) -> IntArray:
    """Return each split's repeat, whichever splitter made them."""
    rows, starts = folds.test_rows, folds.bounds[:-1]
    if len(rows) == n_distinct:
        return np.zeros(folds.n_splits, dtype=np.intp)
    rounds = np.arange(0, len(rows), n_distinct)
    if np.isin(rounds, starts).all() and all(
        np.count_nonzero(np.bincount(rows[first : first + n_distinct])) == n_distinct
        for first in rounds
    ):
        return starts // n_distinct
    if len(rows) < _LEAST_ROWS_TO_SCORE * folds.n_splits:
        return np.zeros(folds.n_splits, dtype=np.intp)
    return np.arange(folds.n_splits)


def _cluster(kind: str, labels: IntArray, repeats: IntArray) -> Clusters:
    codes, distinct = factorize(labels)
    cells, occupied = factorize(repeats * len(distinct) + codes)
    return Clusters(kind, codes, cells, len(occupied), len(distinct))
