"""Finding the models whose predictions the class shift of leave-one-out decides.

Leaving out a row or group makes its class rarer in train. A model that hardly uses
``X`` then always predicts another class or, if it weighs classes, always that one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._data import FloatArray, IntArray, Labels, Seed
from ..._data.limits import check_splits
from ..._splitters import LeaveOneGroupOut, LeaveOneOut
from ..._splitters.splits import Splits, draw_splits

_PROBE_SHARE = 0.2
_MOST_ROUNDS = 8
# A model is cleared only once this many rows or groups have been predicted.
_LEAST_PROBED = 16
# A class takes part with one unit to predict, one to leave out and one to train on.
_LEAST_UNITS = 3
_LEAST_T = 2.0

# Given splits and the positions of some models, returns each one's predicted class
# codes in the order of the test rows, or None where it failed.
Predict = Callable[[Splits, Sequence[int]], Sequence[IntArray | None]]


@dataclass(frozen=True)
class ClassShift:
    """Splits that each leave out one unit, which is a row or a group.

    Attributes
    ----------
    splits : Splits
    classes : Labels
        Each row's class.
    unit_of_row : ndarray of shape (n_rows,)
        The split that tests each row.
    class_of_unit : ndarray of shape (n_splits,)
        The class that leaving out each unit makes rarer.
    probed : ndarray of shape (n_probed,)
        Two to four classes: the largest and the smallest, which a model without
        weights and one with them fall back on.
    """

    splits: Splits
    classes: Labels
    unit_of_row: IntArray
    class_of_unit: IntArray
    probed: IntArray

    @classmethod
    def of(
        cls, splits: Splits, classes: Labels, groups: Labels | None
    ) -> "ClassShift | None":
        """Return None unless the splits leave out one unit at a time."""
        n_rows = splits.n_rows
        if (
            splits.n_splits < (n_rows if groups is None else len(groups.values))
            or len(splits.test_rows) != n_rows
            or (splits.train_sizes + splits.test_sizes != n_rows).any()
            or not np.bincount(splits.test_rows, minlength=n_rows).all()
        ):
            return None
        unit_of_row = np.empty(n_rows, dtype=np.intp)
        unit_of_row[splits.test_rows] = splits.split_of_test_row
        class_of_unit = _commonest_beyond_share(unit_of_row, classes)
        n_units = np.bincount(class_of_unit[class_of_unit >= 0])
        eligible = np.flatnonzero(n_units >= _LEAST_UNITS)
        if len(eligible) < 2:
            return None
        by_size = eligible[np.bincount(classes.codes)[eligible].argsort(kind="stable")]
        probed = np.union1d(by_size[:2], by_size[-2:])
        return cls(splits, classes, unit_of_row, class_of_unit, probed)

    def decides(
        self, n_models: int, predict: Predict, rng: np.random.RandomState
    ) -> list[int]:
        """Return the positions of the models whose predictions the shift decides.

        A round sets a fifth of the units aside. It predicts them once for each probed
        class, having left out a unit of that class. The *lean* is how much more often
        a class is predicted after its own unit was left out than after another's. It
        is twice the bias of the accuracy. All rounds take no more fits than the
        splits do, and a model that does not lean at first is spared the rest.
        """
        n_units = self.splits.n_splits
        n_rounds = max(2, min(_MOST_ROUNDS, n_units // len(self.probed)))
        n_first = min(n_rounds, int(np.ceil(_LEAST_PROBED / _PROBE_SHARE / n_units)))
        # A bias of this lean takes up most of the slack in the interval.
        least = np.clip(1.3 / np.sqrt(n_units), 0.05, 0.25)
        first = self._leans(n_first, range(n_models), predict, rng)
        models = np.flatnonzero(abs(first.mean(axis=1)) >= least / 2).tolist()
        leans = first[models]
        if models and n_rounds > n_first:
            more = self._leans(n_rounds - n_first, models, predict, rng)
            leans = np.hstack([leans, more])
        noise = _LEAST_T * leans.std(axis=1) / np.sqrt(n_rounds - 1)
        is_decided = abs(leans.mean(axis=1)) >= np.maximum(least, noise)
        return [model for model, found in zip(models, is_decided, strict=True) if found]

    def rebalanced(self, random_state: Seed) -> Splits:
        """Return the same test sets, with the same class counts in every train set."""
        splits, y = self.splits, self.classes.codes
        check_splits(splits.n_splits, splits.n_rows, "rebalance")
        if splits.is_leave_one_out:
            by_row = LeaveOneOut(rebalance=True, random_state=random_state)
            return draw_splits(by_row, y, y)
        by_group = LeaveOneGroupOut(rebalance=True, random_state=random_state)
        pairs = enumerate(by_group.split(y, y, self.unit_of_row))
        return Splits.from_splits(
            ((train, splits.test(split)) for split, (train, _) in pairs), len(y)
        )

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
            counts = np.add.reduceat(
                labels[:, None] == self.probed, splits.bounds[:-1], dtype=np.intp
            )
            # By round, by the class left out, and by the class predicted.
            shares = (counts / splits.test_sizes[:, None]).reshape(
                -1, n_probed, n_probed
            )
            own = np.einsum("rkk->rk", shares)
            others = (shares.sum(axis=1) - own) / (n_probed - 1)
            leans[position] = (own - others).mean(axis=1)
        return leans

    def _draw_round(
        self, rng: np.random.RandomState
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield a split for each probed class. Only the unit left out differs."""
        turns = _shuffled_ranks(self.class_of_unit + 1, rng)
        n_units = np.bincount(self.class_of_unit + 1)[self.class_of_unit + 1]
        is_probe = (turns < np.ceil(_PROBE_SHARE * n_units)) & (n_units >= _LEAST_UNITS)
        is_last = turns == n_units - 1
        codes, in_test = self.classes.codes, is_probe[self.unit_of_row]
        is_spare = ~in_test & ~is_last[self.unit_of_row]
        # Other rows of its class stand in for each probe row. The class counts are
        # then exactly those of the real splits, which a solver's rounding can turn on.
        train = np.arange(len(codes))
        for code in np.unique(codes[in_test]):
            is_class = codes == code
            if len(spare := rng.permutation(np.flatnonzero(is_spare & is_class))):
                train[in_test & is_class] = np.resize(spare, np.sum(in_test & is_class))
        for code in self.probed:
            is_left_out = (is_last & (self.class_of_unit == code))[self.unit_of_row]
            yield train[~(in_test | is_left_out)[train]], np.flatnonzero(in_test)


def _commonest_beyond_share(unit_of_row: IntArray, classes: Labels) -> IntArray:
    """Return the class that most exceeds its share in each unit, or -1 if none does."""
    n_rows, n_classes = len(unit_of_row), len(classes.values)
    cells, counts = np.unique(
        unit_of_row * n_classes + classes.codes, return_counts=True
    )
    units, codes = np.divmod(cells, n_classes)
    expected = np.bincount(unit_of_row)[units] * np.bincount(classes.codes)[codes]
    excess = counts * n_rows - expected
    order = np.lexsort((excess, units))
    best = order[np.diff(units, append=-1) != 0]
    return np.where(excess[best] > 0, codes[best], -1)


def _shuffled_ranks(codes: IntArray, rng: np.random.RandomState) -> IntArray:
    """Number the entries that share each code from 0, in a random order."""
    shuffled = rng.permutation(len(codes))
    order = shuffled[codes[shuffled].argsort(kind="stable")]
    counts = np.bincount(codes)
    ranks = np.empty(len(codes), dtype=np.intp)
    ranks[order] = np.arange(len(codes)) - (counts.cumsum() - counts).repeat(counts)
    return ranks
