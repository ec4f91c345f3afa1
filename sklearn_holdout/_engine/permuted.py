"""One candidate on many permutations of the target, a split at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import is_classifier

from .._data import IntArray, take_rows
from .._shortcuts import slices
from .._shortcuts.base import NotCovered, SplitData, is_exactly
from .._shortcuts.permuted.linear import LinearColumns, PermutedLinear
from .._shortcuts.permuted.neighbours import PermutedNeighbours
from .._splitters.splits import Splits
from .by_split import stack_tables
from .column_steps import ColumnSteps
from .cross_validation import Candidate, CrossValidation
from .guards import Solved, is_not_finite, use_real_classes
from .held_out import HeldOutPredictions, SplitResult
from .plan import plan_chains
from .read_steps import read_steps
from .refit import Fold
from .split_data import ModelInput, make_split_data
from .steps import Step, has_callbacks

_Solver: TypeAlias = PermutedLinear | PermutedNeighbours

# Permutations are solved in batches whose arrays hold about this many values.
_BATCH_VALUES = 2**17
# On folds that are drawn again, more columns are quicker one permutation at a time.
_MOST_COLUMNS = 64
# There, a split is given up once its refits outnumber its solutions by this many.
_SPARE_REFITS = 3
_IGNORING_TARGET = {
    "compose": "ColumnTransformer",
    "decomposition": "FactorAnalysis KernelPCA PCA TruncatedSVD",
    "feature_extraction.text": "CountVectorizer TfidfTransformer TfidfVectorizer",
    "feature_selection": "VarianceThreshold",
    "impute": "KNNImputer MissingIndicator SimpleImputer",
    "pipeline": "FeatureUnion Pipeline",
    "preprocessing": "Binarizer FunctionTransformer KBinsDiscretizer MaxAbsScaler "
    "MinMaxScaler Normalizer OneHotEncoder OrdinalEncoder PolynomialFeatures "
    "PowerTransformer QuantileTransformer RobustScaler SplineTransformer "
    "StandardScaler",
}


class PermutedRun:
    """Predicts for blocks of permutations. Raises ``NotCovered`` if it saves no work.

    ``orders`` has a row for each permutation, whose target is ``y[order]``. In the
    predictions each permutation is a split, of the positions in ``y`` of its targets.
    """

    def __init__(
        self, cv: CrossValidation, candidate: Candidate, has_fixed_splits: bool
    ) -> None:
        (chain,) = plan_chains([candidate], cv.save_work)
        self._cv, self._chain, self._model = cv, chain, chain.steps[-1].estimator
        if cv.splits.has_one_row_tests:
            raise NotCovered("each permutation's splits are better solved together")
        shortcut = None if candidate.fit_params else chain.shortcut()
        self._method = getattr(shortcut, "permutations", None)
        self._shared = list(takewhile(_ignores_target, chain.steps[:-1]))
        # The real fit that has borne the shortcut out.
        self._real: SplitResult | None = None
        self._has_shortcut = self._method is not None and (
            len(self._shared) == len(chain.steps) - 1
        )
        self._has_fixed_splits = has_fixed_splits
        if not has_fixed_splits:
            self._data, self._columns = self._read_all_rows()
        elif not (self._shared or self._has_shortcut):
            raise NotCovered("no work is the same for all permutations")

    def predict(
        self, orders: IntArray, drawn: Sequence[Splits]
    ) -> Iterator[Iterator[HeldOutPredictions]]:
        """Yield each split's batches of predictions, given each order's splits."""
        splits = range(drawn[0].n_splits)
        if self._has_fixed_splits:
            return (self._on_fixed(split, orders) for split in splits)
        if len({(*each.train_sizes, *each.test_sizes) for each in drawn}) > 1:
            raise NotCovered("the permutations' splits differ in size")
        return (self._on_redrawn(split, orders, drawn) for split in splits)

    def _on_fixed(self, split: int, orders: IntArray) -> Iterator[HeldOutPredictions]:
        fold = self._transform(Fold.of(self._cv, split, self._chain), self._shared)
        prepared = None
        if self._has_shortcut:
            with suppress(NotCovered, np.linalg.LinAlgError), np.errstate(all="ignore"):
                prepared = self._prepare(fold)
        width = getattr(self._model, "n_neighbors", 2) if prepared else 1
        for batch in self._batches(len(orders), width):
            some = orders[batch]
            sides = some.take(fold.train, axis=1), some.take(fold.test, axis=1)
            yield self._predict(some, *sides, prepared, lambda _: fold.copy())

    def _on_redrawn(
        self, split: int, orders: IntArray, drawn: Sequence[Splits]
    ) -> Iterator[HeldOutPredictions]:
        balance = _SPARE_REFITS
        for batch in self._batches(len(orders), self._data.X.shape[1]):
            solves = self._has_shortcut and balance > 0
            held_out = self._on_own_rows(split, orders[batch], drawn[batch], solves)
            balance += held_out.splits.n_splits - 2 * len(held_out.outcomes)
            yield held_out

    def _on_own_rows(
        self, split: int, orders: IntArray, drawn: Sequence[Splits], solves: bool
    ) -> HeldOutPredictions:
        train = np.array([splits.train(split) for splits in drawn])
        test = np.array([splits.test(split) for splits in drawn])
        prepared = None
        if solves:
            with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
                prepared = self._data, PermutedLinear(self._columns, train, test)

        def fold(k: int) -> Fold:
            return Fold.of(replace(self._cv, splits=drawn[k]), split, self._chain)

        starts = np.arange(0, orders.size, orders.shape[1])[:, None]
        sides = orders.take(starts + train), orders.take(starts + test)
        return self._predict(orders, *sides, prepared, fold)

    def _batches(self, count: int, width: int) -> Iterator[slice]:
        if is_classifier(self._model) and self._cv.has_labels:
            width = max(width, len(self._cv.labels.values))
        return slices(count, _BATCH_VALUES // (width * self._cv.splits.n_rows))

    def _read_all_rows(self) -> tuple[SplitData, LinearColumns]:
        if self._method != "linear":
            raise NotCovered("no shortcut for folds that are drawn again")
        steps = read_steps(self._chain.steps[:-1], self._cv.X)
        if isinstance(steps, ColumnSteps):
            if not steps.only_scales:
                raise NotCovered("each fold has columns of its own")
            steps = steps.on_all_rows()
        if steps.X.shape[1] > _MOST_COLUMNS:
            raise NotCovered("too many columns")
        data, self._has_shortcut = self._split_data(steps), True
        with np.errstate(all="ignore"):
            return data, LinearColumns(self._model, data)

    def _split_data(self, X: ModelInput) -> SplitData:
        return make_split_data(self._cv, self._chain, X, self._cv.splits, slice(None))

    def _prepare(self, fold: Fold) -> tuple[SplitData, _Solver]:
        tables = [fold.X, fold.rows(self._model, 0)]
        data = self._split_data(stack_tables(tables, [fold.train, fold.test]))
        if self._method == "neighbours":
            return data, PermutedNeighbours(fold.fit(self._chain), tables[1])
        rows = np.split(np.arange(len(data.X))[None], [len(fold.train)], axis=1)
        return data, PermutedLinear(LinearColumns(self._model, data), *rows)

    def _predict(
        self,
        orders: IntArray,
        train: IntArray,
        test: IntArray,
        prepared: tuple[SplitData, _Solver] | None,
        fold: Callable[[int], Fold],
    ) -> HeldOutPredictions:
        """``train`` and ``test`` say where each permutation's targets lie in ``y``."""

        def refit(k: int) -> SplitResult:
            own, y = fold(k), take_rows(self._cv.y, orders[k])
            own = replace(own, cv=replace(own.cv, y=y))
            own = self._transform(own, self._chain.steps[own.depth : -1])
            return own.finish(self._chain)

        bounds = np.arange(len(test) + 1) * test.shape[1]
        splits = Splits(orders.shape[1], test.ravel(), bounds, list(train))
        held_out = HeldOutPredictions(splits, "", pending=np.ones(len(test), bool))
        if prepared and self._has_shortcut:
            try:
                held_out = self._solve(splits, train, *prepared, refit)
            except (NotCovered, np.linalg.LinAlgError):
                self._has_shortcut = False
        for k in np.flatnonzero(held_out.pending).tolist():
            held_out.add(k, refit(k))
        return held_out

    def _solve(
        self,
        splits: Splits,
        train: IntArray,
        data: SplitData,
        solver: _Solver,
        refit: Callable[[int], SplitResult],
    ) -> HeldOutPredictions:
        data, targets = replace(data, splits=splits), data.y.take(train)
        # Overflow and division by zero only occur in splits that end up undecided.
        with np.errstate(all="ignore"):
            result = solver.solve(targets, data)
            pending = result.undecided | is_not_finite(result, data)
        for label in range(data.n_classes):
            pending |= ~(targets == label).any(axis=1)
        classes = self._cv.labels.values if data.n_classes else None
        held_out = HeldOutPredictions(splits, "", {}, result.responses, classes)
        held_out.pending = pending
        if self._real is None and not pending.all():
            first = int(pending.argmin())
            real = refit(first)
            Solved(self._chain, held_out, result.tolerance).check(first, real)
            self._real = real
        if self._real:
            use_real_classes([Solved(self._chain, held_out, 0)], self._real.classes)
        return held_out

    def _transform(self, fold: Any, steps: list[Step]) -> Fold:
        for step in steps:
            fold = fold.transform(step, [self._chain])
        return fold


def _ignores_target(step: Step) -> bool:
    """Tell whether a step, and every estimator in it, is known not to read ``y``."""
    parts = [step.estimator, *step.estimator.get_params().values()]
    return all(
        not has_callbacks(part)
        and any(
            is_exactly(part, f"sklearn.{package}", name)
            for package, names in _IGNORING_TARGET.items()
            for name in names.split()
        )
        for part in parts
        if hasattr(part, "fit")
    )
