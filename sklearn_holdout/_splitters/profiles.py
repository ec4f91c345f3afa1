"""What each item, a group or a multilabel row, brings to the part that takes it."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .._data import BoolArray, FloatArray, Indicators, IntArray, Labels, Ranks, Strata

# Each column is scaled to about these totals, so a rare class counts as much as a
# common one. Amounts stay whole and their dot products under 2**53, so floats hold
# them exactly and every platform takes the same decisions.
_CLASS_TOTAL = 2**22
_LONGEST_ROW = 2**25
_RANK_BINS = 16
_ALWAYS_DENSE_CELLS = 2**21


class Profiles:
    """A table with a row for each item: its size, then its rows of each class.

    Columns after the first ``n_classes`` are balanced too, but a part may lack them.
    Size counts for a quarter of a class. With ``firm_sizes`` it counts for a quarter
    of them all, to resist many small classes that would each round the same way.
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
        self.counts: Any = sizes[:, None]
        if sparse.issparse(class_counts):
            columns = [sparse.csr_array(self.counts), class_counts]
            self.counts = sparse.hstack(columns, format="csr")
        elif class_counts is not None:
            self.counts = np.hstack([self.counts, class_counts])
        totals = self.counts.sum(axis=0)
        self.is_class = np.arange(len(totals)) <= n_classes
        self.is_class[0] = False
        if np.count_nonzero(totals) < len(totals):
            live = totals > 0
            self.counts, totals = self.counts[:, live], totals[live]
            self.is_class = self.is_class[live]
        size_quarters = max(4, len(totals)) if firm_sizes else 1
        length = max(size_quarters // 4, math.isqrt(len(totals)))
        scale = min(_CLASS_TOTAL, _LONGEST_ROW // length)
        self.units = np.maximum(scale // np.maximum(totals, 1), 1)
        self.units[0] = max(scale * size_quarters // (4 * totals[0]), 1)
        self.totals = totals * self.units
        self.class_total = scale

    @cached_property
    def n_holders(self) -> IntArray:
        """How many items have rows in each column."""
        return (self.counts > 0).sum(axis=0)

    def holds(self, columns: BoolArray) -> BoolArray:
        """Tell which items have rows in any of these columns."""
        return self.counts @ columns.astype(np.int64) > 0

    def amounts(self, items: IntArray) -> FloatArray:
        """Return these items' scaled rows, dense."""
        block = self.counts[items]
        dense = block if isinstance(block, np.ndarray) else block.toarray()
        return np.multiply(dense, self.units, dtype=np.float64)

    def live_amounts(self, items: IntArray) -> tuple[IntArray, FloatArray]:
        """Return the columns that these items touch, and their amounts in those."""
        if isinstance(self.counts, np.ndarray):
            amounts = self.amounts(items)
            live = amounts.sum(axis=0).nonzero()[0]
            return live, amounts[:, live]
        block = self.counts[items]
        live, columns = np.unique(block.indices, return_inverse=True)
        narrow = sparse.csr_array((block.data, columns, block.indptr))
        return live, np.multiply(narrow.toarray(), self.units[live], dtype=np.float64)

    def loads(self, items: IntArray, parts: IntArray, n_parts: int) -> FloatArray:
        """Add up the scaled rows of these items, part by part."""
        if len(self.units) == 1:
            rows = np.bincount(parts, self.sizes[items], minlength=n_parts)
            return np.multiply(rows[:, None], self.units, dtype=np.float64)
        shape = (n_parts, len(self.sizes))
        members = sparse.csr_array(
            (np.ones(len(items), np.int64), (parts, items)), shape
        )
        sums = members @ self.counts
        dense = sums if isinstance(sums, np.ndarray) else sums.toarray()
        return np.multiply(dense, self.units, dtype=np.float64)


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
