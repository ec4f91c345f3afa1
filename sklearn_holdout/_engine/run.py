"""The engine's entry points."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from .._shortcuts.agreement import DISAGREED
from .all_splits import solve_all_splits
from .cross_validation import Candidate, CrossValidation
from .held_out import HeldOutPredictions
from .plan import Chain, plan_chains
from .schedule import run_splits


def predict_held_out(
    cv: CrossValidation,
    candidates: Sequence[Candidate],
    advance: Callable[[int], object] | None = None,
    check_refits: Callable[[int], object] | None = None,
) -> list[HeldOutPredictions]:
    """Return each candidate's responses on each split, as refitting gives them.

    ``advance`` is told how many more of the candidates' splits are done.
    ``check_refits`` is told the most splits that shortcuts leave of any candidate, and
    may raise before those are fitted.
    """
    run = Run(cv, candidates)
    n_pending = [int(held_out.pending.sum()) for held_out in run.results]
    if check_refits:
        check_refits(max(n_pending, default=0))
    if advance:
        advance(len(candidates) * cv.splits.n_splits - sum(n_pending))
    run.fit_pending(advance=advance)
    return run.results


class Run:
    """Candidates on splits, of which any subset can be fitted at a time.

    Making it runs the shortcuts that serve all splits at once.

    Attributes
    ----------
    results : list of HeldOutPredictions
        For each candidate. Only the splits that are no longer ``pending`` can be read.
    """

    def __init__(self, cv: CrossValidation, candidates: Sequence[Candidate]) -> None:
        self._cv = cv
        by_index, self._chains = solve_all_splits(
            cv, plan_chains(candidates, cv.save_work)
        )
        self.results = [by_index[index] for index in range(len(candidates))]
        self._is_served = [not held_out.pending.all() for held_out in self.results]
        self._engines = [held_out.engine for held_out in self.results]

    def served_together(self) -> list[int]:
        """List the candidates that a shortcut serves, at once or fold by fold."""
        sizes = Counter(chain.first_group for chain in self._chains)
        return sorted(
            chain.index
            for chain in self._chains
            if self._is_served[chain.index] or sizes[chain.first_group] > 1
        )

    def fit_pending(
        self,
        candidates: Sequence[int] | None = None,
        splits: Sequence[int] | None = None,
        advance: Callable[[int], object] | None = None,
    ) -> None:
        """Run what is pending of these candidates on these splits; by default, all."""
        chosen = set(range(len(self.results)) if candidates is None else candidates)
        chains = [chain for chain in self._chains if chain.index in chosen]
        is_chosen = np.full(self._cv.splits.n_splits, splits is None)
        is_chosen[list(() if splits is None else splits)] = True
        by_split: dict[int, list[Chain]] = {}
        for chain in chains:
            pending = self.results[chain.index].pending & is_chosen
            for split in np.flatnonzero(pending).tolist():
                by_split.setdefault(split, []).append(chain)
        for split, results in run_splits(self._cv, sorted(by_split.items())):
            for index, result in results.items():
                self.results[index].add(split, result)
            if advance:
                advance(len(results))
        roots = Counter(chain.nodes[0] for chain in chains)
        for chain in chains:
            held_out, engine = self.results[chain.index], self._engines[chain.index]
            held_out.engine = _describe(held_out, engine, roots[chain.nodes[0]] > 1)


def _describe(held_out: HeldOutPredictions, engine: str, shares_steps: bool) -> str:
    """Say how a candidate was run, given what was said before any split was fitted."""
    outcomes = held_out.outcomes.values()
    names = [outcome.shortcut for outcome in outcomes if outcome.shortcut]
    refusals = [f"refit: {outcome.refusal}" for outcome in outcomes if outcome.refusal]
    if names or held_out.shortcut:
        engine = engine if held_out.shortcut else f"shortcut: {names[0]}"
        if n_refitted := len(outcomes) - len(names):
            engine += (
                f" ({n_refitted:,} of {held_out.splits.n_splits:,} folds refitted)"
            )
        return engine
    engine = refusals[0] if refusals else engine
    if shares_steps and DISAGREED not in engine:
        return "shortcut: shared pipeline steps are fitted once a fold"
    return engine
