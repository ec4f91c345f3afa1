"""Shortcuts that work on all splits at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from .._shortcuts.base import NotCovered, Shortcut
from .by_split import SplitRunner
from .cross_validation import CrossValidation
from .guards import solve, use_real_classes
from .held_out import HeldOutPredictions
from .plan import Chain, runs
from .split_data import ModelInput, as_model_input, as_scaler

# A shortcut and the real fit that checks it cost about two fits.
_LEAST_FITS = 3


def solve_all_splits(
    cv: CrossValidation, chains: Sequence[Chain]
) -> tuple[dict[int, HeldOutPredictions], list[Chain]]:
    """Return each candidate's predictions so far, and the plan for its pending splits.

    A shortcut that has had its try here is taken out of that plan.
    """
    results, plan = {}, []
    features = cache(partial(as_model_input, cv.X))
    for group in runs(chains, lambda chain: chain.groups[-1]):
        shortcut, scaler = group[0].shortcut(), None
        if isinstance(shortcut, Shortcut) and not shortcut.by_fold:
            with suppress(NotCovered):
                scaler = as_scaler(group[0].steps[:-1])
        if scaler is not None:
            refusal = "the shortcut could decide no fold"
            try:
                results |= _solve(cv, group, lambda: features()._replace(scaler=scaler))  # noqa: B023
            except NotCovered as reason:
                refusal = str(reason)
            group = [chain.without_shortcut(refusal) for chain in group]
        plan += group
    for chain in plan:
        if chain.index not in results:
            results[chain.index] = unsolved(cv, chain)
    return results, plan


def unsolved(cv: CrossValidation, chain: Chain) -> HeldOutPredictions:
    """Return the predictions of a chain whose splits are all pending."""
    engine = f"refit: {chain.refusal or 'too few candidates share a fold'}"
    pending = np.ones(cv.splits.n_splits, dtype=bool)
    held_out = HeldOutPredictions(cv.splits, engine, pending=pending)
    if chain.candidate.predict_train:
        held_out.train = HeldOutPredictions(cv.train_splits, engine)
    return held_out


def _solve(
    cv: CrossValidation, chains: list[Chain], features: Callable[[], ModelInput]
) -> dict[int, HeldOutPredictions]:
    if len(chains) * cv.splits.n_splits < _LEAST_FITS:
        raise NotCovered("too few fits to save any")
    sides = [cv.splits]
    if chains[0].candidate.predict_train:
        sides.append(cv.train_splits)
    solved = solve(cv, chains, features(), sides)
    solved = [each for each in solved if not each.held_out.pending.all()]
    # The real fit also meets the errors that every refit would.
    split, chain = int(solved[0].held_out.pending.argmin()), solved[0].chain
    real = SplitRunner(replace(cv, raise_errors=False)).run(split, [chain])[chain.index]
    solved[0].check(split, real)
    use_real_classes(solved, real.classes)
    return {chain.index: held_out for chain, held_out, _ in solved}
