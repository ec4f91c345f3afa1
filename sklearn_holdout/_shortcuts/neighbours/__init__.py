"""Nearest neighbours: one search serves every k and both weightings."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from .._moments import splits_with
from ..base import NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import is_count, is_positive, one_of
from .neighbourhoods import NeighbourFinder, Neighbourhoods
from .search import POWERS
from .votes import NeighbourVotes

_BATCH_VALUES = 2**17
# With fewer models, a search that ties spoil is a noticeable waste.
_MANY_MODELS = 8
_TRIAL_ROWS = 64


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    splits = data.splits
    rules = [(int(m.n_neighbors), m.weights == "distance") for m in models]
    feasible = {rule for rule in rules if rule[0] <= splits.train_sizes.min()}
    if not feasible:
        raise NotCovered("n_neighbors exceeds the train rows")
    finder = NeighbourFinder(models[0], data, max(feasible)[0])
    if (len(feasible) - finder.cost) * splits.n_splits * data.n_calls <= 1:
        raise NotCovered("too few candidates share each search for neighbours")
    n_tests = len(splits.test_rows)
    responses = {rule: _empty_responses(data) for rule in feasible}
    unsure = {rule: np.full(n_tests, rule not in feasible) for rule in rules}
    start = 0
    for batch in _batches(finder, has_trial=len(feasible) < _MANY_MODELS):
        votes = NeighbourVotes(batch, data)
        span = slice(start, start + batch.rows.shape[1])
        for rule in feasible:
            counted, unsure[rule][span] = votes.count(*rule)
            for method, values in responses[rule].items():
                values[span] = counted[method]
        if start == 0 and span.stop < n_tests:
            n_tried = splits.split_of_test_row[span.stop - 1] + 1
            n_decided = sum(
                np.count_nonzero(~splits_with(unsure[rule], splits)[:n_tried])
                for rule in feasible
            )
            if n_decided < finder.cost * n_tried:
                raise NotCovered("too many neighbours are tied")
        start = span.stop
    return [
        ShortcutResult(responses.get(rule, {}), splits_with(unsure[rule], splits))
        for rule in rules
    ]


def _empty_responses(data: SplitData) -> dict[str, np.ndarray]:
    n_tests = len(data.splits.test_rows)
    return {
        method: np.empty(n_tests, data.y.dtype)
        if method == "predict"
        else np.empty((n_tests, data.n_classes))
        for method in data.all_methods
    }


def _batches(finder: NeighbourFinder, *, has_trial: bool) -> Iterator[Neighbourhoods]:
    """Join small splits, to count them at once. A trial is a short first batch."""
    parts: list[Neighbourhoods] = []
    n_rows, capacity = 0, _BATCH_VALUES // finder.n_listed
    for part in finder:
        parts.append(part)
        n_rows += part.rows.shape[1]
        if n_rows >= (_TRIAL_ROWS if has_trial else capacity):
            yield Neighbourhoods.join(parts)
            parts, n_rows, has_trial = [], 0, False
    if parts:
        yield Neighbourhoods.join(parts)


_PARAMETERS = {
    "algorithm": one_of("auto", "ball_tree", "brute", "kd_tree"),
    "leaf_size": is_count,
    "metric": one_of("minkowski", *POWERS),
    "metric_params": one_of(None),
    "n_jobs": lambda jobs: jobs is None or (isinstance(jobs, Integral) and jobs != 0),
    "n_neighbors": is_count,
    # Higher powers overflow.
    "p": lambda p: (
        1 <= p <= 8 if is_positive(p) else isinstance(p, float) and p == np.inf
    ),
    "weights": one_of("uniform", "distance", None),
}

SHORTCUT = Shortcut(
    "nearest neighbours",
    {"KNeighborsClassifier": _PARAMETERS, "KNeighborsRegressor": _PARAMETERS},
    _solve,
    varying=("n_neighbors", "weights"),
    permutations="neighbours",
)
