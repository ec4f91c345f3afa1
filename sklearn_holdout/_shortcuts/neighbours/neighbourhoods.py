"""Each tested row's nearest train rows, and the distances that a refit may find."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray
from .._columns import CentredColumns, fit_scaling
from .._moments import EPSILON, LEAST_REMAINDER, centre, row_blocks, slices
from ..base import NotCovered, SplitData
from .search import NearestRows, expansion_error, lengths, power_of

_BLOCK_VALUES = 2**17
# The share by which a train set's scale may differ from the scaler's.
_SCALE_ERROR = 1e-10
# Between its inverse and itself, powers of a distance neither vanish nor overflow.
_LARGEST_VALUE = 1e20
# scikit-learn's algorithm="auto" uses no tree for more columns.
_MOST_TREE_COLUMNS = 15


class Neighbourhoods(NamedTuple):
    """A column for each tested row, which lists its neighbours from the nearest."""

    rows: IntArray
    distances: FloatArray
    # Bounds on a refit's distances. The extra last row of ``least`` is for the rows
    # that are not listed. NaN where nothing is known.
    least: FloatArray
    most: FloatArray

    @classmethod
    def join(cls, parts: Sequence["Neighbourhoods"]) -> "Neighbourhoods":
        rows, distances, least, most = map(np.hstack, zip(*parts, strict=True))
        return cls(rows, distances, least, most)


class _Listed(NamedTuple):
    """A row for each tested row. The last distance is a bound for unlisted rows."""

    rows: IntArray
    distances: FloatArray


class NeighbourFinder:
    """Yields neighbourhoods for up to ``k`` neighbours, in the order of test rows."""

    def __init__(self, model: Any, data: SplitData, k: int) -> None:
        self._model, self._data, self._k = model, data, k
        self._power = power_of(model)
        n_train, width = int(data.splits.train_sizes.min()), data.X.shape[1]
        # A few spare neighbours show where a run of ties ends.
        self.n_listed = min(k + 5 + k // 8, n_train)
        self._expands_squares = self._power == 2 and (
            model.algorithm == "brute"
            or (
                model.algorithm == "auto"
                and (width > _MOST_TREE_COLUMNS or k >= n_train // 2)
            )
        )
        if not 1 / _LARGEST_VALUE < np.abs(data.X).max() < _LARGEST_VALUE:
            raise NotCovered("X is too large or small for exact distances")

    @property
    def cost(self) -> float:
        """Return about how many refits of one split its search is worth."""
        splits, width = self._data.splits, self._data.X.shape[1]
        if splits.is_leave_one_out:
            return 0.02
        n_train, n_tested = splits.train_sizes.mean(), splits.test_sizes.mean()
        per_pair = 1 + width / 30 if self._power == 2 else width / 4
        work = n_tested * (n_train * per_pair + self.n_listed * (10 + width))
        # On small data, a refit's time goes into checks.
        return 0.2 + 2.3 * work / (work + 1e6)

    def __iter__(self) -> Iterator[Neighbourhoods]:
        splits = self._data.splits
        if splits.is_leave_one_out:
            yield from self._leave_one_out()
            return
        for train, test in splits:
            yield from self._split(train, test)

    def _split(self, train: IntArray, test: IntArray) -> Iterator[Neighbourhoods]:
        X = self._data.X
        pool, mean = centre(X[train])
        origins, scales = np.zeros_like(mean), np.ones_like(mean)
        if not self._data.scaling.is_identity:
            variance = np.einsum("ij,ij->j", pool, pool) / len(pool)
            origins, scales = fit_scaling(self._data, mean, variance, train)
            pool /= scales
        search = NearestRows(self._model, pool)
        for block in slices(len(test), _BLOCK_VALUES // self.n_listed):
            tested = X[test[block]]
            queries = (tested - mean) / scales
            rows, reach = search.nearest(queries, self.n_listed)
            # The rounded mean moves the queries, but not the pool.
            reach -= 2 * EPSILON * lengths(mean / scales, self._power)
            factors = np.broadcast_to(1 / scales, tested.shape)
            listed = self._measure(tested, train[rows], factors, reach)
            yield self._bound(listed, self._sizes(tested, origins, scales))

    def _leave_one_out(self) -> Iterator[Neighbourhoods]:
        """Search on the scales of all rows, and measure on those of the others."""
        X, scaling = self._data.X, self._data.scaling
        n_rows, columns = len(X), CentredColumns(self._data)
        scales = columns.scales
        pool = columns.centred / scales if scaling.rescales else columns.centred
        search = NearestRows(self._model, pool)

        def find(own: IntArray, stretch: FloatArray, count: int) -> _Listed:
            rows, reach = search.nearest(pool[own], count + 1)
            reach *= stretch.min(axis=1)
            return self._measure(X[own], rows, stretch / scales, reach, own)

        for block in slices(n_rows, _BLOCK_VALUES // self.n_listed):
            own = self._data.splits.test_rows[block]
            stretch = np.ones_like(pool[block])
            if scaling.rescales:
                kept = 1 - columns.lost(own)
                kept[kept < LEAST_REMAINDER] = np.nan
                stretch = scales / np.sqrt(kept * columns.ceilings)
            listed = find(own, stretch, self.n_listed)
            # Without an outlying row the scales change, and its neighbours with them.
            for count in (6 * self.n_listed, 36 * self.n_listed):
                kth, last, reach = listed.distances[:, [self._k - 1, -2, -1]].T
                short = np.flatnonzero((reach <= kth) & (reach < last * (1 - 1e-6)))
                for part in slices(len(short), _BLOCK_VALUES // count):
                    again = short[part]
                    wider = find(own[again], stretch[again], count)
                    listed.rows[again], listed.distances[again] = wider
            # The fold's origin lies further from the row than that of all rows.
            seen = self._sizes(X[block], columns.origins, scales)
            seen *= 1 + scaling.by_mean
            seen += scaling.by_range * scaling.width
            yield self._bound(listed, seen * stretch)

    def _sizes(
        self, X: FloatArray, origins: FloatArray, scales: FloatArray
    ) -> FloatArray:
        """Return the sizes, in the model's units, at which a refit rounds these."""
        hidden = np.abs(origins) * self._data.scaling.rounds_at_origin
        return (np.abs(X - origins) + hidden) / scales

    def _measure(
        self,
        tested: FloatArray,
        rows: IntArray,
        factors: FloatArray,
        reach: FloatArray,
        own: IntArray | None = None,
    ) -> _Listed:
        """Sort rows by distances taken from differences, which lose no digits."""
        distances = np.empty(rows.shape)
        for block in row_blocks(len(rows), rows.shape[1] * tested.shape[1]):
            gaps = self._data.X.take(rows[block], axis=0)
            gaps -= tested[block, None]
            if self._data.scaling.rescales:
                gaps *= factors[block, None]
            distances[block] = lengths(gaps, self._power)
        if own is not None:
            distances[rows == own[:, None]] = np.inf
        each, order = np.arange(len(rows))[:, None], distances.argsort(axis=1)
        distances = distances[each, order[:, : self.n_listed + 1]]
        if rows.shape[1] > self.n_listed:
            reach = np.minimum(reach, distances[:, -1])
        return _Listed(
            rows[each, order[:, : self.n_listed]],
            np.column_stack([distances[:, : self.n_listed], reach]),
        )

    def _bound(self, listed: _Listed, seen: FloatArray) -> Neighbourhoods:
        """``seen`` is at least as large as the tested rows that the model is given."""
        data, width = self._data, seen.shape[1]
        distances = np.minimum(listed.distances.T, _LARGEST_VALUE**4, order="C")
        norms = lengths(seen, self._power)
        error = (width + 8) * data.epsilon * distances
        if not data.scaling.is_identity:
            # Equal rows are rounded alike and stay equal, unless one was filled in.
            error += _SCALE_ERROR * distances
            is_rounded = (distances != 0) | data.scaling.has_rounded_fill
            error += 4 * data.epsilon * norms * is_rounded
        least, most = np.maximum(distances - error, 0), distances + error
        if self._expands_squares:
            error = expansion_error(distances, norms, width)
            least = np.sqrt(np.maximum(least**2 - error, 0))
            most = np.sqrt(most**2 + error)
        least = np.minimum(least, least[-1])
        rows = np.ascontiguousarray(listed.rows.T)
        return Neighbourhoods(rows, distances[:-1], least, most[:-1])
