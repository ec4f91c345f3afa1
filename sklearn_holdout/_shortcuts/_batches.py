"""Splits stacked into arrays, and the class and column moments of their train rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._data import FloatArray, IntArray
from .._splitters.splits import Splits
from ._moments import LEAST_REMAINDER, SMALL_TABLE, slices
from ._ties import require_distinct_rows
from .base import NotCovered, SplitData

_BATCH_VALUES = 2**17
# A shortcut and its check cost about as much as fitting on all rows this many times.
_COST_IN_FITS = 2.4


def require_saving(data: SplitData, n_models: int) -> None:
    """Raise ``NotCovered`` if refitting would be as quick."""
    splits = data.splits
    if data.X.size > SMALL_TABLE:
        if n_models * splits.train_sizes.sum() < _COST_IN_FITS * splits.n_rows:
            raise NotCovered("too few fits to save any")
        n_scores = (
            len(splits.test_rows) * data.n_classes * (data.methods != {"predict"})
        )
        if n_scores > splits.train_sizes.sum() * data.X.shape[1]:
            raise NotCovered("scoring so many classes costs more than the fits")
        # About this many rows of a split lie within rounding of a tie between classes.
        n_unsure = data.epsilon * splits.n_rows * splits.test_sizes.min()
        if n_unsure > 0.2 and not splits.has_one_row_tests:
            raise NotCovered("float32 rounding decides a label in most folds")
    require_distinct_rows(data.X, data)


class Batch(NamedTuple):
    """Splits of one shape. The arrays have a row for each split."""

    # Where the tested rows lie in ``splits.test_rows``.
    span: slice | IntArray
    tested: IntArray
    # The rows left out or, if these are most, the rows trained on.
    rows: IntArray
    are_left_out: bool

    def train_sum(self, whole: FloatArray, over_rows: FloatArray) -> FloatArray:
        """Return a sum over train rows, given those over all rows and over ``rows``."""
        return whole - over_rows if self.are_left_out else over_rows


def batches(splits: Splits, per_split: int, per_row: int) -> Iterator[Batch]:
    """Stack splits, for work that holds so many values for each split and each row."""
    if splits.is_leave_one_out:
        for span in slices(splits.n_rows, _capacity(per_split + 2 * per_row)):
            rows = splits.test_rows[span, None]
            yield Batch(span, rows, rows, True)
        return
    start = 0
    sides = (_shorter_side(splits, split) for split in range(splits.n_splits))
    for (n_tested, n_rows, are_left_out), alike in groupby(
        sides, lambda split: (split[0], len(split[1]), split[2])
    ):
        size = _capacity(per_split + per_row * (n_tested + n_rows))
        while stack := list(islice(alike, size)):
            span = slice(start, start + len(stack) * n_tested)
            tested = splits.test_rows[span].reshape(len(stack), n_tested)
            rows = np.array([split[1] for split in stack], dtype=np.intp)
            yield Batch(span, tested, rows, are_left_out)
            start = span.stop


def leaving_out(rows: IntArray, per_split: int) -> Iterator[Batch]:
    """Stack the leave-one-out splits of these rows only."""
    for span in slices(len(rows), _capacity(per_split)):
        some = rows[span]
        yield Batch(some, some[:, None], some[:, None], True)


def _capacity(per_split: int) -> int:
    return max(1, _BATCH_VALUES // per_split)


def _shorter_side(splits: Splits, split: int) -> tuple[int, IntArray, bool]:
    rows = splits.left_out(split)
    if rows is None or 2 * len(rows) > splits.n_rows:
        return splits.test_sizes[split], splits.train(split), False
    return splits.test_sizes[split], rows, True


def summing_matrix(
    groups: IntArray, n_groups: int, weights: FloatArray | None
) -> sparse.csc_array:
    """Return the matrix that sums rows by split and group, given a row per split."""
    n_splits, size = len(groups), groups.size
    cells = groups + n_groups * np.arange(n_splits)[:, None]
    entries = np.ones(size) if weights is None else weights.ravel()
    return sparse.csc_array(
        (entries, cells.ravel(), np.arange(size + 1)), (n_splits * n_groups, size)
    )


class TrainMoments(NamedTuple):
    """By split, class and column. A size that is lost to rounding is NaN."""

    sizes: FloatArray
    means: FloatArray
    # Around ``means``. Their rounding error is that of the squares of all rows.
    squares: FloatArray


@dataclass(frozen=True)
class ClassResiduals:
    """Rows as residuals from the means of their classes."""

    y: IntArray
    weights: FloatArray | None
    sizes: FloatArray
    means: FloatArray
    residuals: FloatArray

    @classmethod
    def of(cls, X: FloatArray, data: SplitData) -> "ClassResiduals":
        y, n_classes = data.y, data.n_classes
        sizes = np.bincount(y, data.weights, n_classes).astype(float)
        # Measured from one of its rows, what is constant in a class is exactly zero.
        members = np.empty(n_classes, dtype=np.intp)
        members[y] = np.arange(len(y))
        residuals = X - X[members].take(y, axis=0)
        summing = summing_matrix(y[None], n_classes, data.weights)
        shifts = summing @ residuals / sizes[:, None]
        residuals -= shifts.take(y, axis=0)
        return cls(y, data.weights, sizes, X[members] + shifts, residuals)

    def times(self, matrix: FloatArray) -> "ClassResiduals":
        return replace(
            self, means=self.means @ matrix, residuals=self.residuals @ matrix
        )

    @cached_property
    def squares(self) -> FloatArray:
        summing = summing_matrix(self.y[None], len(self.sizes), self.weights)
        return summing @ np.square(self.residuals)

    def rows(self, rows: IntArray) -> FloatArray:
        return self.residuals[rows] + self.means[self.y[rows]]

    def pooled_scatter(
        self, batch: Batch, train: TrainMoments, whole: FloatArray
    ) -> FloatArray:
        """Return each split's unweighted scatter within classes, given all rows'."""
        residuals, shifts = self.residuals[batch.rows], train.means - self.means
        scatter = batch.train_sum(whole, residuals.mT @ residuals)
        # A split that lacks a class is refitted, but must not spoil its batch.
        scatter -= np.nan_to_num(shifts.mT) @ np.nan_to_num(
            train.sizes[..., None] * shifts
        )
        return scatter

    def train(self, batch: Batch) -> TrainMoments:
        rows, shape = batch.rows, (len(batch.rows), *self.means.shape)
        weights = None if self.weights is None else self.weights[rows]
        summing = summing_matrix(self.y[rows], len(self.sizes), weights)
        sizes = train_sizes(batch, summing, self.sizes)
        residuals = self.residuals.take(rows.ravel(), axis=0)
        sums = batch.train_sum(np.zeros(()), (summing @ residuals).reshape(shape))
        squares = (summing @ np.square(residuals, out=residuals)).reshape(shape)
        shifts = sums / sizes[..., None]
        squares = batch.train_sum(self.squares, squares) - sums * shifts
        return TrainMoments(sizes, self.means + shifts, np.maximum(squares, 0))


def train_sizes(
    batch: Batch, summing: sparse.csc_array, whole: FloatArray
) -> FloatArray:
    """Return the weight of each split's classes; NaN if nothing exact is left."""
    sizes = (summing @ np.ones(batch.rows.size)).reshape(len(batch.rows), -1)
    sizes = batch.train_sum(whole, sizes)
    return np.where(sizes > LEAST_REMAINDER * whole, sizes, np.nan)
