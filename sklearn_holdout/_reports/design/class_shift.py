"""Finding the models whose predictions are decided by the class shift of the splits.

Holding out rows makes their class rarer in train. A model that hardly uses ``X`` then
always predicts another class or, if it weighs classes, always that one. The shift is
greatest under leave-one-out, and absent from folds that are exactly stratified.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._data import (
    FloatArray,
    IntArray,
    Labels,
    Seed,
    as_random_state,
    count_classes,
    factorize,
)
from ..._data.limits import check_splits
from ..._splitters import LeaveOneOut
from ..._splitters.codes import Split
from ..._splitters.splits import Splits, draw_splits

_PROBE_SHARE = 0.2
_MOST_ROUNDS = 8
# A model is cleared only once this many units have been predicted.
_LEAST_PROBED = 16
_LEAST_T = 2.0

# Given splits and the positions of some models, returns each one's predicted class
# codes in the order of the test rows, or None where it failed.
Predict = Callable[[Splits, Sequence[int]], Sequence[IntArray | None]]


@dataclass(frozen=True)
class ClassShift:
    """Splits whose test sets differ in their classes enough to move a score.

    A unit is a group or, without groups, a row.

    Attributes
    ----------
    splits : Splits
    classes : Labels
        Each row's class.
    units : Labels
        Each row's unit.
    test_shares : sparse array of shape (n_splits, n_classes)
        The share of each class in each test set.
    class_of_split : ndarray of shape (n_splits,)
        The class that each split makes rarer in train, or -1 if there is none.
    probed : ndarray of shape (n_probed,)
        Two to four classes: the largest and the smallest, which a model without
        weights and one with them fall back on.
    """

    splits: Splits
    classes: Labels
    units: Labels
    test_shares: sparse.csr_array
    class_of_split: IntArray
    probed: IntArray

    @classmethod
    def of(
        cls, splits: Splits, classes: Labels, groups: Labels | None
    ) -> "ClassShift | None":
        """Return None if even a model that followed the shift would gain little."""
        counts = count_classes(classes)
        cells = splits.split_of_test_row * len(counts) + classes.codes[splits.test_rows]
        cell_of_row, cells = factorize(cells)
        split, code = np.divmod(cells, len(counts))
        shares = np.bincount(cell_of_row) / splits.test_sizes[split]
        excess = shares - counts[code] / splits.n_rows
        best = np.lexsort((excess, split))[np.diff(split, append=-1) != 0]
        rows = np.arange(splits.n_rows)
        units = groups or Labels(rows, rows)
        gain = np.average(excess[best], weights=splits.test_sizes)
        if splits.n_splits < 2 or not _is_material(gain, units):
            return None
        class_of_split = np.where(excess[best] > 1e-9, code[best], -1)
        n_splits = np.bincount(class_of_split + 1, minlength=len(counts) + 1)[1:]
        eligible = np.flatnonzero((n_splits >= 2) & (counts >= 3))
        if len(eligible) < 2:
            return None
        by_size = eligible[counts[eligible].argsort(kind="stable")]
        probed = np.union1d(by_size[:2], by_size[-2:])
        shape = splits.n_splits, len(counts)
        test_shares = sparse.csr_array((shares, (split, code)), shape)
        return cls(splits, classes, units, test_shares, class_of_split, probed)

    @property
    def leaves_one_out(self) -> bool:
        """Whether each split tests one unit, so that skill and shift look alike."""
        units, starts = self.units.codes[self.splits.test_rows], self.splits.bounds[:-1]
        return bool((units == units[starts].repeat(self.splits.test_sizes)).all())

    def may_explain(self, labels: IntArray | None) -> bool:
        """Tell whether these predictions gain or lose much by following the split."""
        if labels is None:
            return False
        in_split = self.test_shares[self.splits.split_of_test_row, labels]
        counts = count_classes(self.classes)
        gain = np.mean(in_split - counts[labels] / self.splits.n_rows)
        return _is_material(gain, self.units)

    def decides(self, models: Sequence[int], predict: Predict, seed: Seed) -> list[int]:
        """Return those of the models whose predictions the shift decides.

        A round sets a fifth of the units aside, and predicts them once for each probed
        class, from a train set in which that class is rarer. The *lean* is how much
        more often a class is predicted from its own train set than from the others.
        Under leave-one-out it is twice the bias of the accuracy. A model that does not
        lean in the first rounds is spared the rest.
        """
        rng, n_units = as_random_state(seed), len(self.units.values)
        n_rounds = np.clip(self.splits.n_splits // len(self.probed), 2, _MOST_ROUNDS)
        n_first = min(n_rounds, int(np.ceil(_LEAST_PROBED / _PROBE_SHARE / n_units)))
        # A bias of this lean takes up most of the slack in the interval.
        least = np.clip(1.3 / np.sqrt(n_units), 0.05, 0.25)
        leans = self._leans(n_first, models, predict, rng)
        is_suspect = abs(leans.mean(axis=1)) >= least / 2
        suspects, leans = np.asarray(models)[is_suspect], leans[is_suspect]
        if len(suspects) and n_rounds > n_first:
            more = self._leans(n_rounds - n_first, suspects.tolist(), predict, rng)
            leans = np.hstack([leans, more])
        noise = _LEAST_T * leans.std(axis=1) / np.sqrt(n_rounds - 1)
        return suspects[abs(leans.mean(axis=1)) >= np.maximum(least, noise)].tolist()

    def rebalanced(self, seed: Seed) -> Splits | None:
        """Return the same test sets, with the same class counts in every train set.

        The result is None if that would drop most of a probed class.
        """
        splits, codes = self.splits, self.classes.codes
        check_splits(splits.n_splits, splits.n_rows, "rebalance")
        if splits.is_leave_one_out:
            splitter = LeaveOneOut(rebalance=True, random_state=seed)
            return draw_splits(splitter, codes, codes)
        rng = as_random_state(seed)
        counts = np.array([count_classes(self.classes, train) for train, _ in splits])
        kept = counts.min(axis=0)
        if (2 * kept < counts.mean(axis=0))[self.probed].any():
            return None

        def rebalance(split: Split, found: IntArray) -> Split:
            # Rows go unit by unit, as a model can tell that a class has a group fewer.
            train, test = split
            turns = rng.permutation(len(self.units.values))[self.units.codes[train]]
            order = np.lexsort((turns, codes[train]))
            ends = found.cumsum() - found + kept
            stays = np.arange(len(train)) < ends.repeat(found)
            return train[np.sort(order[stays])], test

        return Splits.from_splits(map(rebalance, splits, counts), splits.n_rows)

    def _leans(
        self,
        n_rounds: int,
        models: Sequence[int],
        predict: Predict,
        rng: np.random.RandomState,
    ) -> FloatArray:
        """Return the leans, with shape (n_models, n_rounds); 0 where a fit failed."""
        pairs = (pair for _ in range(n_rounds) for pair in self._draw_round(rng))
        splits = Splits.from_splits(pairs, self.splits.n_rows)
        leans, n_probed = np.zeros((len(models), n_rounds)), len(self.probed)
        for position, labels in enumerate(predict(splits, models)):
            if labels is None:
                continue
            is_class = labels[:, None] == self.probed
            counts = np.add.reduceat(is_class, splits.bounds[:-1], dtype=np.intp)
            shares = counts / splits.test_sizes[:, None]
            # By round, by the class that is rarer in train, and by the class predicted.
            shares = shares.reshape(n_rounds, n_probed, n_probed)
            own = np.einsum("rkk->rk", shares)
            others = (shares.sum(axis=1) - own) / (n_probed - 1)
            leans[position] = (own - others).mean(axis=1)
        return leans

    def _draw_round(self, rng: np.random.RandomState) -> Iterator[Split]:
        """Yield a real train set for each probed class, and the same rows to predict.

        Other rows of its class stand in for each of those rows. The class counts are
        then exactly those of the real split, which a solver's rounding can turn on.
        """
        codes, n_units = self.classes.codes, len(self.units.values)
        in_test = (rng.permutation(n_units) < _PROBE_SHARE * n_units)[self.units.codes]
        numbers = (np.flatnonzero(self.class_of_split == k) for k in self.probed)
        trains = [self.splits.train(rng.choice(splits)) for splits in numbers]
        is_spare = ~in_test
        for train in trains:
            is_spare &= np.bincount(train, minlength=len(codes)) > 0
        stand_ins = np.arange(len(codes))
        for code in np.flatnonzero(np.bincount(codes[in_test])):
            rows = np.flatnonzero(in_test & (codes == code))
            if len(spare := np.flatnonzero(is_spare & (codes == code))):
                stand_ins[rows] = np.resize(rng.permutation(spare), len(rows))
        for train in trains:
            rows = stand_ins[train]
            yield rows[~in_test[rows]], np.flatnonzero(in_test)


def _is_material(gain: float, units: Labels) -> bool:
    """Tell whether a bias in accuracy is about a standard error, or two if it harms."""
    least = (0.6 if gain > 0 else 1.0) / np.sqrt(len(units.values))
    return bool(abs(gain) >= min(0.25, least))
