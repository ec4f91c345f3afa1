"""Shortcuts that need no step to be really fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._data import BoolArray
from .._data.limits import are_too_many
from .._shortcuts.agreement import DISAGREED
from .._shortcuts.base import NotCovered, Shortcut
from .by_split import SplitRunner
from .column_steps import ColumnSteps
from .cross_validation import CrossValidation
from .guards import Solved, solve, use_real_classes
from .held_out import HeldOutPredictions, SplitResult
from .plan import Chain, runs
from .read_steps import read_steps
from .split_data import ModelInput
from .threads import limit_threads

# A shortcut and the real fit that checks it cost about two fits.
_LEAST_FITS = 3


def solve_all_splits(
    cv: CrossValidation, chains: Sequence[Chain]
) -> tuple[dict[int, HeldOutPredictions], list[Chain]]:
    """Return each candidate's predictions so far, and the plan for its pending splits.

    A shortcut that has had its try here is taken out of that plan.
    """
    results: dict[int, HeldOutPredictions] = {}
    plan: list[Chain] = []
    for siblings in runs(chains, lambda chain: chain.nodes[:-1]):
        steps: ColumnSteps | ModelInput | str | None = None
        for group in runs(siblings, lambda chain: chain.groups[-1]):
            shortcut = group[0].shortcut()
            if isinstance(shortcut, Shortcut) and not shortcut.by_fold:
                if len(group) * cv.splits.n_splits < _LEAST_FITS:
                    group = [
                        c.without_shortcut("too few fits to save any") for c in group
                    ]
                elif isinstance(steps := steps or _read(cv, group[0]), str):
                    group = [replace(chain, refusal=steps) for chain in group]
                elif shortcut.accepts_scaling or isinstance(steps, ModelInput):
                    solver = _GroupSolver(cv, group)
                    results |= solver.solve(steps)
                    group = [chain.without_shortcut(solver.refusal) for chain in group]
            plan += group
    for chain in plan:
        if chain.index not in results:
            results[chain.index] = _unsolved(cv, chain)
    return results, plan


def _read(cv: CrossValidation, chain: Chain) -> ColumnSteps | ModelInput | str:
    """Return what the steps before the last make of the data, or why not."""
    try:
        return read_steps(chain.steps[:-1], cv.X)
    except NotCovered as reason:
        return str(reason)


def _unsolved(cv: CrossValidation, chain: Chain) -> HeldOutPredictions:
    """Return the predictions of a chain whose splits are all pending."""
    engine = f"refit: {chain.refusal or 'too few candidates share a fold'}"
    pending = np.ones(cv.splits.n_splits, dtype=bool)
    held_out = HeldOutPredictions(cv.splits, engine, pending=pending)
    if chain.candidate.predict_train:
        held_out.train = HeldOutPredictions(cv.train_splits, engine)
    return held_out


class _GroupSolver:
    """Solves a group's splits at once, or one by one if their columns differ."""

    def __init__(self, cv: CrossValidation, chains: list[Chain]) -> None:
        self._cv, self._chains = cv, chains
        self._sides = [cv.splits]
        if chains[0].candidate.predict_train:
            self._sides.append(cv.train_splits)
        self._results: dict[int, HeldOutPredictions] = {}
        # The real fit that has borne the shortcut out.
        self._real: SplitResult | None = None
        self.refusal = "the shortcut could decide no fold"

    def solve(self, steps: ColumnSteps | ModelInput) -> dict[int, HeldOutPredictions]:
        """Return the predictions of the chains that have a decided split, by index."""
        n_rows, n_columns = (steps.X if isinstance(steps, ModelInput) else steps).shape
        holds_kernel = self._chains[0].shortcut().holds_kernel
        try:
            with limit_threads(n_rows, n_columns, holds_kernel):
                if isinstance(steps, ModelInput):
                    self._at_once(steps)
                elif steps.only_scales:
                    self._at_once(steps.on_all_rows())
                else:
                    self._one_by_one(steps, self._regular_splits(steps))
        except NotCovered as reason:
            self.refusal = str(reason)
        return {} if self.refusal == DISAGREED else self._results

    def _regular_splits(self, steps: ColumnSteps) -> BoolArray:
        """Solve leave-one-out at once if possible, and tell which splits it served."""
        if self._cv.splits.is_leave_one_out and len(self._sides) == 1:
            try:
                X, is_irregular = steps.leave_one_out()
                self._at_once(X, is_irregular)
            except NotCovered as reason:
                if str(reason) == DISAGREED:
                    raise
            else:
                return ~is_irregular
        return np.zeros(self._cv.splits.n_splits, dtype=bool)

    def _at_once(self, X: ModelInput, skipped: BoolArray | bool = False) -> None:
        solved = solve(self._cv, self._chains, X, self._sides, skipped=skipped)
        self._check(solved, None)
        self._results = {chain.index: held_out for chain, held_out, _ in solved}

    def _one_by_one(self, steps: ColumnSteps, is_served: BoolArray) -> None:
        splits, balance = self._cv.splits, 0
        todo = np.flatnonzero(~is_served).tolist()
        if are_too_many(len(todo), splits.n_rows):
            raise NotCovered("too many folds have columns of their own")
        for split in todo:
            sides = [side.subset([split]) for side in self._sides]
            try:
                X = steps.on_split(splits.train(split), splits.test(split))
            except NotCovered as reason:
                self.refusal = str(reason)
                continue
            try:
                solved = solve(
                    self._cv, self._chains, X, sides, is_first=self._real is None
                )
            except NotCovered as reason:
                # Stop once the shortcut has given up on more folds than it has served.
                if (balance := balance - 1) < 0 or str(reason) == DISAGREED:
                    raise
                continue
            balance += 1
            self._check(solved, split)
            for each in solved:
                if each.chain.index not in self._results:
                    self._results[each.chain.index] = _unsolved(self._cv, each.chain)
                self._results[each.chain.index].add(split, each.outcome())

    def _check(self, solved: list[Solved], split: int | None) -> None:
        """Refit one decided split, which also meets the errors of every refit."""
        if self._real is None:
            chain, position = solved[0].chain, int(solved[0].held_out.pending.argmin())
            runner = SplitRunner(replace(self._cv, raise_errors=False))
            real = runner.run(position if split is None else split, [chain])
            solved[0].check(position, real[chain.index])
            self._real = real[chain.index]
        use_real_classes(solved, self._real.classes)
