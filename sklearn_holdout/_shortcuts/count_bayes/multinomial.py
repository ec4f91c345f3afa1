"""A row scores the sum of its counts times the logs of their columns' shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .._columns import CentredColumns
from .._moments import row_blocks
from .._scores import ClassScores, by_evidence
from ..base import NotCovered, ShortcutResult, SplitData
from .counts import ClassCounts, difference, weigh, with_each_entry_once


def solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    values = data.X.data if sparse.issparse(data.X) else data.X
    if data.scaling.shifts or np.min(values, initial=0) < 0:
        raise NotCovered("the model may meet negative values")
    counts = ClassCounts(data.X, models[0], data)
    candidates = [
        (float(model.alpha), ClassScores(data, by_evidence)) for model in models
    ]
    if data.splits.is_leave_one_out and not data.scaling.rescales:
        _leave_one_out(counts, candidates)
    else:
        _by_fold(counts, candidates)
    return [scores.result() for _, scores in candidates]


def _by_fold(counts: ClassCounts, candidates: list[tuple[float, ClassScores]]) -> None:
    data, n_columns = counts.data, counts.X.shape[1]
    columns = CentredColumns(data) if data.scaling.rescales else None
    for batch in counts.batches():
        (sizes, sums), whole = counts.train(batch), counts.sums
        if columns:
            scales = np.sqrt(columns.squared_scales(batch))[:, None]
            sums, whole = sums / scales, whole / scales
        totals, whole_totals = (a.sum(axis=-1, keepdims=True) for a in (sums, whole))
        tested = counts.tested(batch)
        log_priors = counts.log_priors(sizes).mT[..., None]
        if sparse.issparse(tested):
            # Only the columns that the tested rows have need logarithms.
            used = np.flatnonzero(np.bincount(tested.indices))
            tested, sums, whole = tested[:, used], sums[..., used], whole[..., used]
        for alpha, scores in candidates:
            slopes = difference(
                counts.log(sums, whole, alpha),
                counts.log(totals, whole_totals, alpha * n_columns),
            )
            if columns:
                # A scale is what is left of a sum of squares, and rounded like it.
                loss = 8 * data.epsilon * (columns.scales / scales) ** 2
                slopes[1] += loss * (np.abs(slopes[0]) + 2)
                slopes /= scales
            scores.put(batch.span, *weigh(tested, slopes) + log_priors)


def _leave_one_out(
    counts: ClassCounts, candidates: list[tuple[float, ClassScores]]
) -> None:
    """Only a row's own class changes, and only in the row's own columns."""
    data, sums, totals = counts.data, counts.sums, counts.sums.sum(axis=1)
    (n_rows, n_columns), classes = counts.X.shape, np.arange(data.n_classes)
    weights = np.ones(n_rows) if data.weights is None else data.weights
    X = with_each_entry_once(counts.X)
    for alpha, scores in candidates:
        slopes = counts.log(sums, sums, alpha).reshape(-1, n_columns).T.copy()
        for block in row_blocks(n_rows, X.nnz // n_rows // 4 + data.n_classes):
            rows, y, weight = X[block], data.y[block], weights[block]
            estimate = (rows @ slopes).T.reshape(2, data.n_classes, -1)
            row = np.repeat(np.arange(len(y)), np.diff(rows.indptr))
            whole = sums[y[row], rows.indices]
            logs = counts.log(whole - weight[row] * rows.data, whole, alpha)
            estimate[:, y, np.arange(len(y))] = [
                np.bincount(row, terms, len(y)) for terms in rows.data * logs
            ]
            lengths = np.bincount(row, rows.data, len(y))
            leaving = (classes[:, None] == y) * weight
            left = totals[:, None] - leaving * lengths
            logs = counts.log(left, totals[:, None], alpha * n_columns)
            estimate = difference(estimate, lengths * logs)
            scores.put(
                block, *estimate + counts.log_priors(counts.sizes - leaving.T).mT
            )
