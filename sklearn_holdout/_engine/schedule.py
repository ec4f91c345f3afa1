"""Splits are run in this process, or on joblib's workers in a few large batches."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain as flatten
from typing import TypeAlias

from joblib import effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend
from sklearn.utils import gen_even_slices
from sklearn.utils.parallel import Parallel, delayed

from .by_split import SplitRunner
from .cross_validation import CrossValidation
from .held_out import SplitResult
from .plan import Chain, runs

# A split, and the chains to run on it.
Work: TypeAlias = tuple[int, Sequence[Chain]]
# A split, and its results by the index of the candidate.
Done: TypeAlias = tuple[int, dict[int, SplitResult]]

_BATCHES_PER_WORKER = 8


def run_splits(cv: CrossValidation, work: Sequence[Work]) -> Iterator[Done]:
    """Yield results as they come. A lost worker raises; it never leaves a gap."""
    n_workers = effective_n_jobs(cv.n_jobs) if work else 1
    if n_workers == 1:
        return _run(cv, work)
    work = _divide(work, n_workers)
    n_batches = min(len(work), _BATCHES_PER_WORKER * n_workers)
    run = _run_on_own_threads if n_batches >= n_workers else _run_batch
    can_stream = get_active_backend()[0].supports_return_generator
    batches = Parallel(
        cv.n_jobs,
        pre_dispatch=cv.pre_dispatch,
        return_as="generator" if can_stream else "list",
    )(delayed(run)(cv, work[first::n_batches]) for first in range(n_batches))
    return flatten.from_iterable(batches)


def _run(cv: CrossValidation, work: Sequence[Work]) -> Iterator[Done]:
    runner = SplitRunner(cv)
    return ((split, runner.run(split, chains)) for split, chains in work)


def _run_batch(cv: CrossValidation, work: Sequence[Work]) -> list[Done]:
    return list(_run(cv, work))


def _run_on_own_threads(cv: CrossValidation, work: Sequence[Work]) -> list[Done]:
    """Keep a forest from sending each tree to a cluster that is already busy."""
    with parallel_config(backend="threading"):
        return _run_batch(cv, work)


def _divide(work: Sequence[Work], n_workers: int) -> list[Work]:
    """Cut each split's chains until the workers' loads can be even.

    Each cut repeats the shared steps. Chains that a shortcut serves together are parted
    only if most workers would otherwise be idle.
    """
    if len(work) >= _BATCHES_PER_WORKER * n_workers:
        return list(work)
    even = n_workers // math.gcd(n_workers, len(work))
    pieces: list[Work] = []
    for split, chains in work:
        groups = runs(chains, lambda chain: chain.first_group)
        if 2 * len(groups) * len(work) < n_workers:
            groups = [[chain] for chain in chains]
        n_roots = len({chain.groups[0] for chain in chains})
        for part in gen_even_slices(len(groups), min(len(groups), max(even, n_roots))):
            pieces.append((split, list(flatten.from_iterable(groups[part]))))
    return pieces
