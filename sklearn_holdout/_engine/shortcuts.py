"""Shortcuts, run under their guards."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
from sklearn.base import is_classifier

from .._data import BoolArray
from .._shortcuts.agreement import responses_agree
from .._shortcuts.family import TOLERANCE, Answer, NotCovered, Task
from .held_out import HeldOutPredictions, SplitResult
from .job import Candidate, CrossValidation
from .refit import refit_split
from .sharing import Chain
from .steps import split_steps
from .tasks import Match, TaskMaker, match_family


def try_shortcuts(
    job: CrossValidation, models: Sequence[Candidate]
) -> list[tuple[HeldOutPredictions, BoolArray]]:
    """Return what is known of each model, and the splits that are left to refit."""
    results = {}
    groups: dict[Hashable, dict[int, Match]] = {}
    for index, model in enumerate(models):
        try:
            match = match_family(model)
            groups.setdefault(match.key, {})[index] = match
        except NotCovered as reason:
            results[index] = unsolved(job, str(reason))
    maker = TaskMaker(job)
    for group in groups.values():
        try:
            solved = _solve(maker, [models[i] for i in group], list(group.values()))
        except NotCovered as reason:
            solved = [unsolved(job, str(reason)) for _ in group]
        results.update(zip(group, solved, strict=True))
    return [results[index] for index in range(len(models))]


def unsolved(job: CrossValidation, reason: str) -> tuple[HeldOutPredictions, BoolArray]:
    """Return the result of a model that is to be refitted on every split."""
    return HeldOutPredictions(job.folds, f"refit: {reason}"), np.ones(
        job.folds.n_splits, bool
    )


def _solve(
    maker: TaskMaker, models: list[Candidate], matches: list[Match]
) -> list[tuple[HeldOutPredictions, BoolArray]]:
    job, family = maker.job, matches[0].family
    if len(models) * job.folds.n_splits < 3:
        raise NotCovered("too few fits to save any")
    start = perf_counter()
    estimators = [match.last.estimator for match in matches]
    # Overflow and division by zero only occur in splits that end up undecided.
    with np.errstate(all="ignore"):
        task = maker.make(matches[0], classifier=is_classifier(estimators[0]))
        try:
            answers = family.solve(estimators, task)
        except np.linalg.LinAlgError as error:
            raise NotCovered("the data are too ill-conditioned") from error
        lacks_class = _lacks_class(task)
        pending = [
            answer.undecided | lacks_class | _is_not_finite(answer, task)
            for answer in answers
        ]
    seconds = (perf_counter() - start) / len(models)
    classes = job.labels.values if task.n_classes else None
    results = []
    for answer, undecided in zip(answers, pending, strict=True):
        engine = f"shortcut: {family.name}"
        if answer.tolerance > TOLERANCE:
            engine += ", with real values from the exact optimum"
        if n_undecided := np.count_nonzero(undecided):
            engine += f" ({n_undecided:,} of {len(undecided):,} folds refitted)"
        held_out = HeldOutPredictions(
            job.folds, engine, {}, answer.responses, classes, seconds
        )
        if n_undecided == len(undecided):
            results.append(unsolved(job, "the shortcut could decide no fold"))
        else:
            results.append((held_out, undecided))
    for model, answer, (held_out, undecided) in zip(
        models, answers, results, strict=True
    ):
        if held_out.shortcut:
            real = _check(job, model, held_out, undecided, answer.tolerance)
            for other, _ in results if task.n_classes else ():
                # Equal in value to ours, but of the type that a fit gives them.
                other.classes = real.classes
            break
    return results


def _check(
    job: CrossValidation,
    model: Candidate,
    held_out: HeldOutPredictions,
    undecided: BoolArray,
    tolerance: float,
) -> SplitResult:
    """Refit one decided split. That also meets the errors that a real fit would."""
    split = int(undecided.argmin())
    *prefix, last = split_steps(model)
    chain = Chain({0: model}, prefix, last, list(range(len(prefix))))
    ((_, real),) = refit_split(replace(job, raise_errors=False), split, [chain])
    if real.failure:
        raise NotCovered("a real fit failed")
    # One row is too few to show the scale of the values.
    sample = np.flatnonzero(~undecided[job.folds.split_of_test_row[:1000]])
    scales = {
        method: float(np.abs(values[sample]).max(initial=0.0))
        for method, values in held_out.shortcut.items()
        if values.dtype.kind == "f"
    }
    ours = held_out.outcome(split).responses
    if not responses_agree(ours, real.responses, tolerance, scales) or (
        held_out.classes is not None
        and not np.array_equal(held_out.classes, real.classes)
    ):
        raise NotCovered("the shortcut disagreed with a real fit")
    return real


def _lacks_class(task: Task) -> BoolArray:
    folds = task.folds
    if not task.n_classes:
        return np.zeros(folds.n_splits, dtype=bool)
    if folds.is_leave_one_out:
        return (np.bincount(task.y) == 1)[task.y]
    counts = (
        np.bincount(task.y[folds.train(split)], minlength=task.n_classes)
        for split in range(folds.n_splits)
    )
    return np.array([not count.all() for count in counts])


def _is_not_finite(answer: Answer, task: Task) -> BoolArray:
    flagged = np.zeros(task.folds.n_splits, dtype=bool)
    for values in answer.responses.values():
        if values.dtype.kind == "f" and not np.isfinite(values.sum()):
            is_finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
            flagged[task.folds.split_of_test_row[~is_finite]] = True
    return flagged
