"""Real fits, in this process or spread over joblib's workers in few, large tasks."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from joblib import effective_n_jobs, parallel_config
from sklearn.utils import gen_even_slices
from sklearn.utils.parallel import Parallel, delayed

from .held_out import SplitResult
from .job import CrossValidation
from .refit import refit_split
from .sharing import Chain

# A split, and the chains to fit on it.
Unit: TypeAlias = tuple[int, Sequence[Chain]]
# A model's index, a split, and the outcome.
Fitted: TypeAlias = tuple[int, int, SplitResult]

_TASKS_PER_WORKER = 8


def run_units(
    job: CrossValidation, units: Sequence[Unit], advance: Callable[[int], object] | None
) -> Iterator[Fitted]:
    """Yield every outcome. A lost worker raises; it never leaves a gap."""
    n_workers = effective_n_jobs(job.n_jobs) if units else 1
    if n_workers == 1:
        batches = ([fitted] for fitted in _fit(job, units))
    else:
        units = _divide(units, n_workers)
        n_tasks = min(len(units), _TASKS_PER_WORKER * n_workers)
        fit = _fit_in_place if n_tasks >= n_workers else _fit_all
        batches = Parallel(
            job.n_jobs,
            pre_dispatch=job.pre_dispatch,
            return_as="generator" if advance else "list",
        )(delayed(fit)(job, units[first::n_tasks]) for first in range(n_tasks))
    for batch in batches:
        yield from batch
        if advance:
            advance(len(batch))


def _fit(job: CrossValidation, units: Sequence[Unit]) -> Iterator[Fitted]:
    for split, chains in units:
        for index, outcome in refit_split(job, split, chains):
            yield index, split, outcome


def _fit_all(job: CrossValidation, units: Sequence[Unit]) -> list[Fitted]:
    return list(_fit(job, units))


def _fit_in_place(job: CrossValidation, units: Sequence[Unit]) -> list[Fitted]:
    """Keep a forest from sending each tree to a cluster that is already busy."""
    with parallel_config(backend="threading"):
        return _fit_all(job, units)


def _divide(units: Sequence[Unit], n_workers: int) -> list[Unit]:
    """Cut units until the workers' loads can be even. Each cut repeats a prefix."""
    if len(units) >= _TASKS_PER_WORKER * n_workers:
        return list(units)
    even = n_workers // math.gcd(n_workers, len(units))
    pieces: list[Unit] = []
    for split, chains in units:
        n_roots = len({tuple(chain.prefix_keys[:1]) or id(chain) for chain in chains})
        n_pieces = min(len(chains), max(even, n_roots))
        pieces += [
            (split, chains[part]) for part in gen_even_slices(len(chains), n_pieces)
        ]
    return pieces
