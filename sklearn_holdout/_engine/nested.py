"""Estimators that differ only in size: the largest is fitted, and the rest cut from it.

The smallest is the one that a real fit checks, as it costs least.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from .._shortcuts.agreement import DISAGREED, agree
from .._shortcuts.base import NestedModels, NestedSteps, NotCovered
from .guards import check
from .held_out import Failure, SplitResult
from .plan import Chain
from .refit import Fold
from .responses import all_methods, attempt

_FAILED = "the largest size failed"


def read_off(
    shortcut: NestedModels, chains: list[Chain], fold: Fold, must_check: bool
) -> dict[int, SplitResult]:
    """Return the results of chains whose last steps are nested, by their indices."""
    start, candidate = perf_counter(), chains[0].candidate
    sizes = [shortcut.size(chain.steps[-1].estimator) for chain in chains]
    smallest, largest = _extremes(shortcut, chains, sizes, fold.depth)
    fitted = fold.quietly().fit(largest)
    if isinstance(fitted, Failure):
        raise NotCovered(_FAILED)
    fit_time = fold.seconds + (perf_counter() - start) / len(chains)
    start = perf_counter()
    results, *on_train = (
        _read(shortcut, largest, fitted, sizes, fold, side)
        for side in range(1 + candidate.predict_train)
    )
    response_time = (perf_counter() - start) / len(chains)
    for position, result in enumerate(results):
        result.fit_time, result.response_time = fit_time, response_time
        result.train = on_train[0][position] if on_train else None
    if must_check:
        check(smallest, results[np.argmin(sizes)], fold.quietly().finish(smallest))
    return {c.index: result for c, result in zip(chains, results, strict=True)}


def cut_down(
    shortcut: NestedSteps, nodes: list[list[Chain]], fold: Fold, must_check: bool
) -> Iterator[tuple[list[Chain], Fold]]:
    """Pair each node of nested transformers with the fold that its step would give."""
    firsts, chains = [node[0] for node in nodes], [c for node in nodes for c in node]
    sizes = [shortcut.size(chain.steps[fold.depth].estimator) for chain in firsts]
    smallest, largest = _extremes(shortcut, firsts, sizes, fold.depth)
    if not shortcut.is_nested(smallest.steps[fold.depth].estimator, fold.X):
        raise NotCovered("a step's smaller sizes are no part of its largest")

    def transform(chain: Chain) -> Fold:
        after = fold.quietly().transform(chain.steps[fold.depth], chains)
        if isinstance(after, Failure) or Failure in map(type, after.outputs):
            raise NotCovered(_FAILED)
        return after

    def cut(size: int) -> Fold:
        step, X = shortcut.cut(whole.fitted[-1], size, fold.X, whole.X)
        sides = range(len(whole.outputs))
        outputs = tuple(step.transform(fold.rows(step, side)) for side in sides)
        fitted = (*fold.fitted, step)
        return replace(whole, cv=fold.cv, X=X, outputs=outputs, fitted=fitted)

    whole = transform(largest)
    if must_check:
        ours, real = cut(min(sizes)), transform(smallest)
        if not all(map(agree, (ours.X, *ours.outputs), (real.X, *real.outputs))):
            raise NotCovered(DISAGREED)
    return zip(nodes, map(cut, sizes), strict=True)


def _extremes(
    shortcut: NestedModels | NestedSteps,
    chains: list[Chain],
    sizes: list[int],
    depth: int,
) -> list[Chain]:
    """Return the chains of the smallest and the largest size, with one seed."""
    pair = [chains[np.argmin(sizes)], chains[np.argmax(sizes)]]
    if shortcut.draws_seed and chains[0].steps[depth].estimator.random_state is None:
        seed = np.random.randint(2**31)  # noqa: NPY002
        for position, chain in enumerate(pair):
            steps, estimator = list(chain.steps), copy(chain.steps[depth].estimator)
            estimator.random_state = seed
            steps[depth] = replace(steps[depth], estimator=estimator)
            pair[position] = replace(chain, steps=steps)
    return pair


def _read(
    shortcut: NestedModels,
    chain: Chain,
    fitted: Any,
    sizes: list[int],
    fold: Fold,
    side: int,
) -> list[SplitResult]:
    """Return the responses of each size on one side of the split."""
    distinct = sorted(set(sizes))
    results = [SplitResult(classes=getattr(fitted, "classes_", None)) for _ in sizes]

    def read(method: str, X: Any) -> list[Any]:
        return list(shortcut.read(fitted, method, X, distinct))

    for method in all_methods(chain.candidate, fitted):
        found = fold.rows(fitted, side)
        if not isinstance(found, Failure):
            found = attempt(False, read, method, found)
        if isinstance(found, Failure):
            raise NotCovered("the smaller sizes could not be read off the largest")
        for result, size in zip(results, sizes, strict=True):
            result.responses[method] = found[distinct.index(size)]
    return results
