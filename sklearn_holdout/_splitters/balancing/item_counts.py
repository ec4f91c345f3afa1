"""What each item, a group or a multilabel row, brings to the part that takes it."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..._data import BoolArray, FloatArray, Indicators, IntArray, Labels, Ranks, Strata

# Each column is scaled to about these totals, so a rare class counts as much as a
# common one. Vectors stay whole and their dot products under 2**53, so floats hold
# them exactly and every platform takes the same decisions.
_CLASS_TOTAL = 2**22
_LONGEST_ROW = 2**25
_RANK_BINS = 16
_ALWAYS_DENSE_CELLS = 2**21


class ItemCounts:
    """A table with a row for each item: its size, then its rows of each class.

    An item's *vector* is its row times ``scales``. A part's *load* is the sum of its
    items' vectors.

    Columns after the first ``n_classes`` are balanced too, but a part may lack them.
    Size counts for a quarter of a class. With ``firm_sizes`` it counts for a quarter
    of them all, to resist many small classes that would each round the same way.

    Attributes
    ----------
    sizes : ndarray of shape (n_items,)
        The rows in each item.
    matrix : ndarray or sparse array of shape (n_items, n_columns)
        The counts, unscaled. Column 0 is ``sizes``, and no column is all zeros.
    is_class : ndarray of shape (n_columns,)
        Whether a column counts a class, which parts should not lack.
    scales : ndarray of shape (n_columns,)
        What one row adds to a vector in each column.
    totals : ndarray of shape (n_columns,)
        The sum of all vectors.
    class_total : int
        What each class's column sums to, but for rounding.
    """

    def __init__(
        self,
        sizes: IntArray,
        class_counts: Any = None,
        n_classes: int = 0,
        *,
        firm_sizes: bool = False,
    ) -> None:
        self.sizes = sizes
        self.matrix: Any = sizes[:, None]
        if sparse.issparse(class_counts):
            columns = [sparse.csr_array(self.matrix), class_counts]
            self.matrix = sparse.hstack(columns, format="csr")
        elif class_counts is not None:
            self.matrix = np.hstack([self.matrix, class_counts])
        totals = self.matrix.sum(axis=0)
        self.is_class = np.arange(len(totals)) <= n_classes
        self.is_class[0] = False
        if np.count_nonzero(totals) < len(totals):
            occurs = totals > 0
            self.matrix, totals = self.matrix[:, occurs], totals[occurs]
            self.is_class = self.is_class[occurs]
        size_quarters = max(4, len(totals)) if firm_sizes else 1
        length = max(size_quarters // 4, math.isqrt(len(totals)))
        scale = min(_CLASS_TOTAL, _LONGEST_ROW // length)
        self.scales = np.maximum(scale // np.maximum(totals, 1), 1)
        self.scales[0] = max(scale * size_quarters // (4 * totals[0]), 1)
        self.totals = totals * self.scales
        self.class_total = scale

    @cached_property
    def n_holders(self) -> IntArray:
        """How many items have rows in each column."""
        return (self.matrix > 0).sum(axis=0)

    def holds(self, columns: BoolArray) -> BoolArray:
        """Tell which items have rows in any of these columns."""
        return self.matrix @ columns.astype(np.int64) > 0

    def vectors(self, items: IntArray) -> FloatArray:
        """Return these items' vectors, of shape (len(items), n_columns)."""
        block = self.matrix[items]
        dense = block if isinstance(block, np.ndarray) else block.toarray()
        return np.multiply(dense, self.scales, dtype=np.float64)

    def touched_vectors(self, items: IntArray) -> tuple[IntArray, FloatArray]:
        """Return the columns that these items touch, and their vectors in those."""
        if isinstance(self.matrix, np.ndarray):
            vectors = self.vectors(items)
            touched = vectors.sum(axis=0).nonzero()[0]
            return touched, vectors[:, touched]
        block = self.matrix[items]
        touched, columns = np.unique(block.indices, return_inverse=True)
        narrow = sparse.csr_array((block.data, columns, block.indptr))
        return touched, np.multiply(
            narrow.toarray(), self.scales[touched], dtype=np.float64
        )

    def loads(self, items: IntArray, parts: IntArray, n_parts: int) -> FloatArray:
        """Sum these items' vectors by part, into shape (n_parts, n_columns)."""
        if len(self.scales) == 1:
            rows = np.bincount(parts, self.sizes[items], minlength=n_parts)
            return np.multiply(rows[:, None], self.scales, dtype=np.float64)
        shape = (n_parts, len(self.sizes))
        members = sparse.csr_array(
            (np.ones(len(items), np.int64), (parts, items)), shape
        )
        sums = members @ self.matrix
        dense = sums if isinstance(sums, np.ndarray) else sums.toarray()
        return np.multiply(dense, self.scales, dtype=np.float64)


def count_by_group(groups: IntArray, n_groups: int, strata: Strata) -> Any:
    """Count each group's rows of each class, label or range of ranks."""
    if isinstance(strata, Indicators):
        ones = np.ones(len(groups), dtype=np.int64)
        members = sparse.csr_array((ones, (groups, np.arange(len(groups)))))
        return members @ strata.matrix
    if isinstance(strata, Labels):
        return _cross_count(groups, n_groups, strata.codes, len(strata.values))
    tails = _count_tails(groups, n_groups, strata)
    if strata.classes is None:
        return tails
    counts = count_by_group(groups, n_groups, strata.classes)
    if sparse.issparse(counts):
        return sparse.hstack([counts, sparse.csr_array(tails)], format="csr")
    return np.hstack([counts, tails])


def _cross_count(groups: IntArray, n_groups: int, codes: IntArray, n_codes: int) -> Any:
    if n_groups * n_codes > max(2 * len(groups), _ALWAYS_DENSE_CELLS):
        return sparse.csr_array((np.ones(len(groups), np.int64), (groups, codes)))
    cells = np.bincount(groups * n_codes + codes, minlength=n_groups * n_codes)
    return cells.reshape(n_groups, n_codes)


def _count_tails(groups: IntArray, n_groups: int, ranks: Ranks) -> IntArray:
    """Count rows beyond each quantile: unlike bins, these know which ranks are near."""
    ties = np.bincount(ranks.codes)
    bin_of_rank = (2 * ties.cumsum() - ties) * _RANK_BINS // (2 * len(groups))
    cells = groups * _RANK_BINS + bin_of_rank[ranks.codes]
    bins = np.bincount(cells, minlength=n_groups * _RANK_BINS).reshape(n_groups, -1)
    lower, upper = np.hsplit(bins, 2)
    return np.hstack([lower.cumsum(axis=1), upper[:, ::-1].cumsum(axis=1)])
