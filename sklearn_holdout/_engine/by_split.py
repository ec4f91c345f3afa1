"""Walking the plan on one split: shared steps once, then shortcuts or real fits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .._shortcuts.base import NestedModels, NestedSteps, NotCovered
from .._splitters.splits import Splits
from .cross_validation import CrossValidation
from .guards import solve, use_real_classes
from .held_out import Failure, SplitResult
from .nested import cut_down, read_off
from .plan import Chain, runs
from .refit import CannotCopy, Fold
from .split_data import ModelInput, as_model_input


class SplitRunner:
    """Runs splits in one process, and remembers how each group's shortcut fared.

    The first split that a shortcut serves is checked against a real fit. A shortcut
    that fails the check, or gives up, is not tried again.
    """

    def __init__(self, cv: CrossValidation) -> None:
        self._cv = cv
        self._results: dict[int, SplitResult] = {}
        # By group: the classes of the real fit that agreed, or the reason to give up.
        self._checked: dict[int, Any] = {}
        self._refusals: dict[int, str] = {}
        # The first groups of chains that have to be fitted whole.
        self._unshared: set[int] = set()

    def run(self, split: int, chains: Sequence[Chain]) -> dict[int, SplitResult]:
        """Return the result of each chain on this split, by its index."""
        self._results = {}
        for group in runs(chains, lambda chain: chain.groups[0]):
            if group[0].groups[0] not in self._unshared:
                try:
                    self._run_group(group, Fold.of(self._cv, split, group[0]))
                except CannotCopy:
                    self._unshared.add(group[0].groups[0])
            for chain in group:
                if chain.index not in self._results:
                    whole = Chain.whole(chain.index, chain.candidate)
                    fold = Fold.of(self._cv, split, whole)
                    self._results[chain.index] = fold.finish(whole)
        return self._results

    def _run_next(self, chains: list[Chain], fold: Fold) -> None:
        """Run chains that share the steps which ``fold`` has passed."""
        groups = runs(chains, lambda chain: chain.groups[fold.depth])
        for group, own in zip(groups, fold.copies(len(groups)), strict=True):
            self._run_group(group, own)

    def _run_group(self, chains: list[Chain], fold: Fold) -> None:
        group = chains[0].groups[fold.depth]
        nodes = runs(chains, lambda chain: chain.nodes[fold.depth])
        if len(nodes) > 1 and group not in self._refusals:
            try:
                self._take_shortcut(nodes, fold, group)
            except NotCovered as reason:
                self._refusals[group] = str(reason)
        nodes = [node for node in nodes if node[0].index not in self._results]
        for node, own in zip(nodes, fold.copies(len(nodes)), strict=True):
            self._fit(node, own)
        for chain in chains if group in self._refusals else ():
            self._results[chain.index].refusal = self._refusals[group]

    def _fit(self, chains: list[Chain], fold: Fold) -> None:
        step = chains[0].steps[fold.depth]
        if step is chains[0].steps[-1]:
            self._results[chains[0].index] = fold.finish(chains[0])
        elif isinstance(after := fold.transform(step, chains), Failure):
            self._results |= {c.index: SplitResult(fit_failure=after) for c in chains}
        else:
            self._run_next(chains, after)

    def _take_shortcut(self, nodes: list[list[Chain]], fold: Fold, group: int) -> None:
        """Store what the group's shortcut gives, leaving ``fold`` intact."""
        chains = [chain for node in nodes for chain in node]
        shortcut = chains[0].shortcut(fold.depth)
        must_check = group not in self._checked
        if isinstance(shortcut, NestedSteps):
            for node, after in cut_down(shortcut, nodes, fold, must_check):
                self._run_next(node, after.copy())
        elif isinstance(shortcut, NestedModels):
            self._results |= read_off(shortcut, chains, fold, must_check)
        else:
            self._results |= self._solve(chains, fold, group)
        self._checked.setdefault(group, None)
        for chain in chains:
            if result := self._results.get(chain.index):
                result.shortcut = result.shortcut or shortcut.name

    def _solve(
        self, chains: list[Chain], fold: Fold, group: int
    ) -> dict[int, SplitResult]:
        """Hand a shortcut the train rows and the rows to predict, in one table."""
        candidate, last = chains[0].candidate, chains[0].steps[-1].estimator
        if not candidate.has_methods:
            raise NotCovered("no response is asked for")
        n_sides = 1 + candidate.predict_train
        tables = [fold.X, *(fold.rows(last, side) for side in range(n_sides))]
        rows = [fold.train, fold.test, fold.train][: len(tables)]
        ends = np.cumsum([len(part) for part in rows])
        train, *tests = np.split(np.arange(ends[-1]), ends[:-1])
        sides = [Splits.from_splits([(train, test)], ends[-1]) for test in tests]
        X, is_first = stack_tables(tables, rows), group not in self._checked
        solved = solve(self._cv, chains, X, sides, np.hstack(rows), is_first=is_first)
        if is_first:
            real = fold.quietly().finish(solved[0].chain)
            solved[0].check(0, real)
            self._checked[group] = real.classes
        use_real_classes(solved, self._checked[group])
        results = {each.chain.index: each.outcome() for each in solved}
        for result in results.values():
            result.fit_time += fold.seconds
        return results


def stack_tables(tables: list[Any], rows: list[np.ndarray]) -> ModelInput:
    """Join what the steps made of several sets of rows."""
    if any(isinstance(table, Failure) for table in tables):
        raise NotCovered("a step failed")
    parts, epsilons, *_ = zip(*map(as_model_input, tables), strict=True)
    kinds = {(type(table), X.shape[1]) for table, X in zip(tables, parts, strict=True)}
    if len(kinds) > 1 or [X.shape[0] for X in parts] != list(map(len, rows)):
        raise NotCovered("the steps give other rows or columns for the test rows")
    is_sparse = sparse.issparse(parts[0])
    X = sparse.vstack(parts, format="csr") if is_sparse else np.vstack(parts)
    return ModelInput(X, max(epsilons))
