"""The engine's one entry point."""

from collections.abc import Callable, Sequence

import numpy as np

from .._data import BoolArray
from .._shortcuts.agreement import ShortcutMismatch
from .held_out import HeldOutPredictions
from .job import Candidate, CrossValidation
from .schedule import Unit, run_units
from .sharing import Chain, describe_sharing, plan_chains
from .shortcuts import try_shortcuts, unsolved


def predict_held_out(
    job: CrossValidation,
    models: Sequence[Candidate],
    advance: Callable[[int], object] | None = None,
    check_refits: Callable[[int], object] | None = None,
) -> list[HeldOutPredictions]:
    """Return each model's responses on each split's test rows, as refitting gives them.

    ``advance`` is told how many more of the models' splits are done.
    ``check_refits`` is told the most splits that shortcuts leave of any model, and may
    raise before those are fitted.
    """
    if job.save_work:
        results = try_shortcuts(job, models)
    else:
        results = [unsolved(job, 'engine="refit" was asked for') for _ in models]
    if check_refits:
        check_refits(max((int(pending.sum()) for _, pending in results), default=0))
    if advance:
        advance(sum(int((~pending).sum()) for _, pending in results))
    unfinished = {
        index: model for index, model in enumerate(models) if results[index][1].any()
    }
    try:
        _refit(job, unfinished, results, advance, ladders=True)
    except ShortcutMismatch:
        _refit(job, unfinished, results, advance, ladders=False)
    return [held_out for held_out, _ in results]


def _refit(
    job: CrossValidation,
    models: dict[int, Candidate],
    results: list[tuple[HeldOutPredictions, BoolArray]],
    advance: Callable[[int], object] | None,
    *,
    ladders: bool,
) -> None:
    if job.save_work:
        chains = plan_chains(models, ladders=ladders)
    else:
        chains = [Chain.whole(index, model) for index, model in models.items()]
    by_split: dict[int, list[Chain]] = {}
    for chain in chains:
        _, pending = results[next(iter(chain.models))]
        for split in np.flatnonzero(pending).tolist():
            by_split.setdefault(split, []).append(chain)
    units: list[Unit] = sorted(by_split.items())
    for index, split, outcome in run_units(job, units, advance):
        results[index][0].outcomes[split] = outcome
    for index, how in describe_sharing(chains).items():
        if not results[index][0].shortcut:
            results[index][0].engine = how
