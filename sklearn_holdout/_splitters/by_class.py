"""Dividing the rows of each class among folds, or among the parts of a holdout."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from .._data import BoolArray, IntArray, Labels, Ranks, brief_list
from .by_rank import rows_by_rank, spread
from .codes import Stream, code_type, rows_by_code


class ClassRows:
    """The rows of each class, with the classes in order of first appearance.

    With ``ranks``, each part's rows of a class are spread evenly along them.

    Attributes
    ----------
    counts : ndarray of shape (n_classes,)
        The rows of each class, in the sorted order of the classes.
    """

    def __init__(self, labels: Labels, ranks: Ranks | None = None) -> None:
        self._codes, self._ranks = labels.codes, ranks
        self._rows = rows_by_code(labels.codes, len(labels.values))
        self.counts = np.bincount(labels.codes)
        self._starts = self.counts.cumsum() - self.counts
        self._appearance = self._rows[self._starts].argsort()
        self._names = labels.values

    def folds(self, n_folds: int, rng: Stream) -> IntArray:
        """Return each row's fold, as scikit-learn's ``StratifiedKFold`` chooses it.

        Its fold sizes are those of dealing the rows round the folds, class after class.
        """
        counts = self.counts
        dealt = counts[self._appearance].cumsum()
        first_fold = np.empty_like(counts)
        first_fold[self._appearance] = (dealt - counts[self._appearance]) % n_folds
        # A cell for each fold that a class reaches: classes x folds may be too many.
        reach = np.minimum(counts, n_folds)
        owner = np.arange(len(counts)).repeat(reach)
        fold = np.arange(len(owner)) - (reach.cumsum() - reach)[owner]
        wrapped = np.maximum(first_fold + reach - n_folds, 0)
        fold += (fold >= wrapped[owner]) * (first_fold - wrapped)[owner]
        each, extra = np.divmod(counts[owner], n_folds)
        each += (fold - first_fold[owner]) % n_folds < extra
        return self._hand_out(fold.repeat(each), n_folds, rng)

    def parts(self, sizes: Sequence[int], rng: Stream) -> IntArray:
        """Return each row's part: train, the held-out parts, then unused rows."""
        table = self._count_parts(sizes, rng)
        parts = np.arange(table.size) % len(table)
        return self._hand_out(parts.repeat(table.T.ravel()), len(table), rng)

    def _count_parts(self, sizes: Sequence[int], rng: Stream) -> IntArray:
        """Count rows as ``[part][class]``, first reserving one row of each for each."""
        n_classes = len(self.counts)
        if sizes[0] < n_classes:
            raise ValueError(
                f"A train set of {sizes[0]:,} rows cannot hold all {n_classes:,} "
                f"classes ({brief_list(self._names, 3)}). Train on at least "
                f"{n_classes:,} rows, merge rare classes, or do not stratify."
            )
        # Ties between classes are settled in this order.
        order = self._appearance if rng is None else rng.permutation(self._appearance)
        left = self.counts[order]
        table = np.zeros((len(sizes) + 1, n_classes), dtype=np.intp)
        table[0] = 1
        for part in range(len(sizes) - 1, 0, -1):
            table[part] = _largest(left, left > table.sum(axis=0), sizes[part])
        for part in range(len(sizes) - 1, -1, -1):
            most = left - table[:part].sum(axis=0)
            table[part] = _apportion(sizes[part], left, table[part], most)
            left = left - table[part]
        table[-1] = left
        return table[:, order.argsort()]

    def _hand_out(self, places: IntArray, n_places: int, rng: Stream) -> IntArray:
        """Give ``places``, which are sorted by class, to the rows of each class."""
        rows = self._rows
        if self._ranks is not None:
            rows = rows_by_rank(self._ranks, rng)
            rows = rows[rows_by_code(self._codes[rows], len(self.counts))]
            for stretch in self._by_class(places):
                present, sizes = np.unique(stretch, return_counts=True)
                along = spread(np.arange(len(stretch)), sizes.tolist(), rng)
                stretch[:] = present[along]
        elif rng is not None:
            for stretch in self._by_class(places):
                rng.shuffle(stretch)
        place_of_row = np.empty(len(places), dtype=code_type(n_places))
        place_of_row[rows] = places.astype(place_of_row.dtype)
        return place_of_row

    def _by_class(self, places: IntArray) -> Iterator[IntArray]:
        """Yield a view of the places of each class that has several rows."""
        classes = self._appearance[self.counts[self._appearance] > 1]
        starts, counts = self._starts[classes].tolist(), self.counts[classes].tolist()
        for start, count in zip(starts, counts, strict=True):
            yield places[start : start + count]


def _largest(counts: IntArray, eligible: BoolArray, most: int) -> BoolArray:
    """Mark the eligible classes, or the ``most`` largest of them."""
    if np.count_nonzero(eligible) > most:
        eligible[(-counts * eligible).argsort(kind="stable")[most:]] = False
    return eligible


def _apportion(total: int, counts: IntArray, low: IntArray, high: IntArray) -> IntArray:
    """Divide ``total`` as nearly in proportion to ``counts`` as the bounds allow.

    This is the Hamilton method of largest remainders, after one shift of all the quotas
    that makes up for the bounds. It gives the least squared distance from the quotas.
    """
    quotas, remainders = np.divmod(counts * total, counts.sum())

    def shifted(shift: int) -> IntArray:
        return np.minimum(np.maximum(quotas + shift, low), high)

    below, above = shifted(0), shifted(1)
    if not below.sum() <= total <= above.sum():
        shifts = range(-total, total + 1)
        shift = shifts[bisect_left(shifts, total, key=lambda s: shifted(s).sum())]
        below, above = shifted(shift - 1), shifted(shift)
    claims = np.where(above > below, -remainders, 1).argsort(kind="stable")
    below[claims[: total - below.sum()]] += 1
    return below
