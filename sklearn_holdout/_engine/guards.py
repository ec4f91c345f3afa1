"""Running a shortcut, and checking what it gives against a real fit."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from .._data import BoolArray, IntArray
from .._shortcuts.agreement import DISAGREED, agree
from .._shortcuts.base import TOLERANCE, NotCovered, ShortcutResult, SplitData
from .._splitters.splits import Splits
from .cross_validation import CrossValidation
from .held_out import HeldOutPredictions, SplitResult
from .plan import Chain
from .responses import choose_methods
from .split_data import ModelInput, make_split_data

# This many responses show the scale of all; one row's would not.
_SAMPLE = 1000


class Solved(NamedTuple):
    """A chain's predictions by shortcut, before they are checked."""

    chain: Chain
    held_out: HeldOutPredictions
    tolerance: float

    def outcome(self) -> SplitResult:
        """Return the result of a call for one split."""
        name, seconds = self.chain.shortcut().name, self.held_out.shortcut_time
        return replace(self.held_out.outcome(0), shortcut=name, fit_time=seconds)

    def check(self, split: int, real: SplitResult) -> None:
        """Raise ``NotCovered`` unless a real fit on a decided split agrees."""
        held_out = self.held_out
        sample = ~held_out.pending[held_out.splits.split_of_test_row[:_SAMPLE]]
        scales = {
            method: float(np.abs(values[:_SAMPLE][sample]).max(initial=0.0))
            for method, values in held_out.shortcut.items()
        }
        check(self.chain, held_out.outcome(split), real, self.tolerance, scales)


def solve(
    cv: CrossValidation,
    chains: Sequence[Chain],
    features: ModelInput,
    sides: Sequence[Splits],
    rows: IntArray | slice = slice(None),
    *,
    skipped: BoolArray | bool = False,
    is_first: bool = True,
) -> list[Solved]:
    """Run a group's shortcut on ``features``, which stand for these ``rows``.

    ``sides`` has the splits and, if train rows are predicted, the same with those as
    test rows. ``skipped`` splits stay pending. ``is_first`` is false once a call for
    another fold was checked. Return the chains that have a decided split, or raise
    ``NotCovered`` if none has.
    """
    start, shortcut = perf_counter(), chains[0].shortcut()
    splits, is_test = _test_both(*sides) if len(sides) > 1 else (sides[0], None)
    # Overflow and division by zero only occur in splits that end up undecided.
    with np.errstate(all="ignore"):
        data = make_split_data(cv, chains[0], features, splits, rows)
        n_calls = cv.splits.n_splits // splits.n_splits
        data = replace(data, n_calls=n_calls, is_first_call=is_first)
        if (lacks_class := _lacks_class(data)).all():
            raise NotCovered("every fold trains without some class")
        try:
            results = shortcut.solve([c.steps[-1].estimator for c in chains], data)
        except np.linalg.LinAlgError as error:
            raise NotCovered("the data are too ill-conditioned") from error
        pending = [
            r.undecided | skipped | lacks_class | is_not_finite(r, data)
            for r in results
        ]
    if np.all(pending):
        raise NotCovered("the shortcut could decide no fold")
    seconds = (perf_counter() - start) / len(chains)
    classes = cv.labels.values if data.n_classes else None
    solved = []
    for chain, result, undecided in zip(chains, results, pending, strict=True):
        engine = f"shortcut: {shortcut.name}"
        if result.tolerance > TOLERANCE:
            engine += ", with real values from the exact optimum"
        parts = [result.responses]
        if is_test is not None:
            masks = is_test, ~is_test
            parts = [{k: v[mask] for k, v in parts[0].items()} for mask in masks]
        held_out, *train = (
            HeldOutPredictions(side, engine, {}, part, classes, seconds)
            for side, part in zip(sides, parts, strict=True)
        )
        held_out.train, held_out.pending = next(iter(train), None), undecided
        solved.append(Solved(chain, held_out, result.tolerance))
    return [each for each in solved if not each.held_out.pending.all()]


def check(
    chain: Chain,
    ours: SplitResult,
    real: SplitResult,
    tolerance: float = TOLERANCE,
    scales: dict[str, float] | None = None,
) -> None:
    """Raise ``NotCovered`` unless a real fit works, and gives the same responses."""
    if real.failure:
        raise NotCovered("a real fit failed")
    for method in choose_methods(chain.candidate, chain.steps[-1].estimator):
        pair = ours.responses[method], real.responses[method]
        if not agree(*pair, tolerance, (scales or {}).get(method, 0.0)):
            raise NotCovered(DISAGREED)
    if ours.train and real.train:
        check(chain, ours.train, real.train, tolerance, scales)


def use_real_classes(solved: Sequence[Solved], classes: np.ndarray | None) -> None:
    """Swap in a real fit's classes, which equal ours but may be of another type."""
    if solved[0].held_out.classes is None:
        return
    if not np.array_equal(solved[0].held_out.classes, np.asarray(classes)):
        raise NotCovered(DISAGREED)
    for _, held_out, _ in solved:
        held_out.classes = (held_out.train or held_out).classes = classes


def _test_both(test: Splits, train: Splits) -> tuple[Splits, BoolArray]:
    """Return splits that test the test rows of both, and which are the first's."""
    pairs = (
        (test.train(split), np.concatenate([test.test(split), train.test(split)]))
        for split in range(test.n_splits)
    )
    sizes = np.column_stack([test.test_sizes, train.test_sizes]).ravel()
    is_test = np.repeat(np.arange(len(sizes)) % 2 == 0, sizes)
    return Splits.from_splits(pairs, test.n_rows), is_test


def _lacks_class(data: SplitData) -> BoolArray:
    splits = data.splits
    if not data.n_classes:
        return np.zeros(splits.n_splits, dtype=bool)
    if splits.is_leave_one_out:
        return (np.bincount(data.y) == 1)[data.y]
    counts = (np.bincount(data.y[rows], minlength=data.n_classes) for rows, _ in splits)
    return np.array([not count.all() for count in counts])


def is_not_finite(result: ShortcutResult, data: SplitData) -> BoolArray:
    flagged = np.zeros(data.splits.n_splits, dtype=bool)
    for values in result.responses.values():
        if values.dtype.kind == "f" and not np.isfinite(values.sum()):
            is_finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
            flagged[data.splits.split_of_test_row[~is_finite]] = True
    return flagged
