"""Numerical steps and limits that the shortcuts share."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from .._data import BoolArray, FloatArray, IntArray
from .._splitters.splits import Splits

EPSILON = float(np.finfo(np.float64).eps)
# What is left of a sum after taking rows out must keep this share, or digits are lost.
LEAST_REMAINDER = 1e-4
# Up to this many values, a fit costs more in checks of its input than in arithmetic.
SMALL_TABLE = 20_000
# Blocks of this many values stay in the processor's cache.
_BLOCK_VALUES = 2**15


def slices(count: int, size: int) -> Iterator[slice]:
    """Cut ``count`` items into runs of ``size``, at least 1; the last may overshoot."""
    size = max(1, size)
    return (slice(start, start + size) for start in range(0, count, size))


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Cut rows into blocks, so that temporary arrays ``width`` wide stay small."""
    return slices(n_rows, max(64, _BLOCK_VALUES // width))


def centre(
    X: FloatArray, weights: FloatArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """Return centred columns, a constant one as exact zeros, and the means."""
    centred = X - X[0]
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    shift = shares @ centred
    centred -= shift
    return centred, X[0] + shift


def cholesky(matrix: FloatArray) -> tuple[FloatArray, float]:
    """Return the lower factor, and the condition number once the diagonal is all ones.

    That number governs the factor's accuracy. It is infinite if there is no factor.
    """
    root = np.sqrt(matrix.diagonal())
    unit = matrix / root / root[:, None]
    factor, failed = lapack.dpotrf(unit, lower=True)
    if failed or not root.all():
        return np.eye(len(matrix)), np.inf
    reciprocal, _ = lapack.dpocon(factor, np.abs(unit).sum(axis=0).max(), uplo="L")
    return factor * root[:, None], 1 / reciprocal if reciprocal > 0 else np.inf


def choose_labels(
    scores: FloatArray, error: FloatArray | float
) -> tuple[IntArray, BoolArray]:
    """Return each row's best class, and whether an ``error`` in scores could change it.

    Scores have a column per class, or are 1-d and positive for the second of two.
    """
    if scores.ndim == 1:
        return (scores > 0).astype(np.intp), ~(np.abs(scores) > error)
    labels = scores.argmax(axis=1)
    best = scores[np.arange(len(scores)), labels]
    n_beaten = np.count_nonzero(scores < (best - 2 * error)[:, None], axis=1)
    return labels, n_beaten < scores.shape[1] - 1


def splits_with(flagged: BoolArray, splits: Splits) -> BoolArray:
    """Tell which splits test a flagged row, given flags in the order of test rows."""
    if splits.has_one_row_tests:
        return flagged
    return np.logical_or.reduceat(flagged, splits.bounds[:-1])
