"""A row scores the log share of its class that agrees with it, for each column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..._data import FloatArray
from .._moments import EPSILON, SMALL_TABLE, row_blocks
from .._scores import ClassScores, by_evidence
from .._ties import require_distinct_rows
from ..base import NotCovered, ShortcutResult, SplitData
from .counts import ClassCounts, difference, weigh, with_each_entry_once
from .thresholds import MovingThresholds


def solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    threshold = models[0].binarize
    candidates = [
        (float(model.alpha), ClassScores(data, by_evidence)) for model in models
    ]
    if data.scaling.shifts or (data.scaling.rescales and threshold != 0):
        if threshold is None:
            raise NotCovered("no shortcut for this threshold behind a scaler")
        _by_fold(MovingThresholds(models[0], data), candidates)
    else:
        counts = ClassCounts(_binarize(data, threshold), models[0], data)
        if data.splits.is_leave_one_out and data.weights is None:
            _leave_one_out(counts, candidates)
        else:
            _by_fold(counts, candidates)
    return [scores.result() for _, scores in candidates]


def _binarize(data: SplitData, threshold: float | None) -> Any:
    X, is_sparse = data.X, sparse.issparse(data.X)
    values = X.data if is_sparse else X
    is_on = (values > (threshold or 0)).astype(float)
    if threshold is None and not np.array_equal(is_on, values):
        raise NotCovered("binarize=None, but X is not binary")
    if threshold and data.epsilon > EPSILON:
        rounded = float(np.float32(threshold))
        if rounded > threshold and np.any(values == rounded):
            raise NotCovered("float32 decides on which side of binarize a value lies")
    return (
        sparse.csr_array((is_on, X.indices, X.indptr), X.shape) if is_sparse else is_on
    )


def _line(
    counts: ClassCounts,
    on: FloatArray,
    off: FloatArray,
    sizes: FloatArray,
    alpha: float,
) -> tuple[FloatArray, FloatArray]:
    """Estimate the slopes and the intercepts, given counts by class and column."""
    whole, n_columns = counts.sizes[:, None], on.shape[-1]
    log_sizes = counts.log(sizes, counts.sizes, 2 * alpha)
    log_on = counts.log(on, counts.most_on, alpha)
    # A refit takes these shares from 1, after a logarithm and back.
    log_off = counts.log(off, whole * (2 + np.abs(np.log(whole + 2 * alpha))), alpha)
    log_off[1, log_off[1] > 0.1] = np.nan
    intercepts = difference(log_off.sum(axis=-1), n_columns * log_sizes)
    intercepts[1] += 8 * EPSILON * np.abs(log_off[0]).sum(axis=-1)
    # A column that is on trades one term for the other, and one error for the other.
    return log_on - log_off, intercepts


def _by_fold(counts: ClassCounts, candidates: list[tuple[float, ClassScores]]) -> None:
    if counts.sums.size > max(counts.X.size / 2, SMALL_TABLE):
        raise NotCovered("a fit is mostly logarithms, which each split needs anew")
    require_distinct_rows(counts.X, counts.data)
    for batch in counts.batches():
        sizes, on = counts.train(batch)
        off, log_priors = sizes[..., None] - on, counts.log_priors(sizes)
        tested = counts.tested(batch)
        for alpha, scores in candidates:
            slopes, intercepts = _line(counts, on, off, sizes, alpha)
            constants = (intercepts + log_priors).mT[..., None]
            scores.put(batch.span, *weigh(tested, slopes) + constants)


def _leave_one_out(
    counts: ClassCounts, candidates: list[tuple[float, ClassScores]]
) -> None:
    """Whichever way a row has a column, one row fewer of its class has it that way."""
    data, (n_rows, n_columns) = counts.data, counts.X.shape
    if sparse.issparse(counts.X) and with_each_entry_once(counts.X).nnz < counts.X.nnz:
        raise NotCovered("X has several entries for one cell")
    # Along the first axis: for rows of other classes, and for the class's own.
    fewer = np.array([0.0, 1.0])[:, None, None]
    on, off = counts.sums - fewer, counts.sizes[:, None] - counts.sums - fewer
    log_priors = counts.log_priors(counts.sizes - np.eye(data.n_classes)).mT
    for alpha, scores in candidates:
        slopes, intercepts = _line(counts, on, off, counts.sizes - fewer[:, 0], alpha)
        slopes = slopes.reshape(-1, n_columns).T.copy()
        for block in row_blocks(n_rows, data.n_classes):
            y = data.y[block]
            both = (counts.X[block] @ slopes).T.reshape(*intercepts.shape, -1)
            both += intercepts[..., None]
            is_own = np.arange(data.n_classes)[:, None] == y
            estimate = np.where(is_own, both[:, 1], both[:, 0])
            scores.put(block, *estimate + log_priors.take(y, axis=2))
