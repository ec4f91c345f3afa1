"""Smaller train sets for the same test rows, as a learning curve needs."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._data import IntArray, Seed, as_random_state, factorize
from .splits import Splits


def shrink_train_sets(
    splits: Splits,
    sizes: Sequence[int | float],
    *,
    classes: IntArray | None,
    groups: IntArray | None,
    times: IntArray | None,
    random_state: Seed,
) -> Iterator[Splits]:
    """Yield, for each size, the splits with that many train rows, or that share.

    With times, the latest rows are kept. Otherwise rows, or whole groups, are drawn at
    random, in proportion to their classes. A smaller set lies within each larger one.
    ``classes``, ``groups`` and ``times`` hold a code for each row.
    """
    rng, waits = as_random_state(random_state), []
    for train, _ in splits:
        if times is None:
            units = np.arange(len(train)) if groups is None else groups[train]
            ranks = _rank_at_random(
                units, None if classes is None else classes[train], rng
            )
        else:
            ranks = factorize(-times[train]).codes
        counts = np.bincount(ranks)
        # How many rows are taken before each row's own group or time.
        waits.append((counts.cumsum() - counts)[ranks])
    for size in sizes:
        pairs = []
        for (train, test), wait in zip(splits, waits, strict=True):
            n_rows = size if isinstance(size, int) else max(1, round(size * len(wait)))
            pairs.append((train[wait < n_rows], test))
        yield Splits.from_splits(pairs, splits.n_rows)


def _rank_at_random(
    units: IntArray, classes: IntArray | None, rng: np.random.RandomState
) -> IntArray:
    """Order the units so that each class comes early, and then at its own pace."""
    codes, distinct = factorize(units)
    n_units = len(distinct)
    strata = np.zeros(n_units, dtype=np.intp)
    if classes is not None:
        strata[codes] = classes
    shuffled = np.lexsort((rng.permutation(n_units), strata))
    counts = np.bincount(strata)
    place = np.arange(n_units) - (counts.cumsum() - counts).repeat(counts)
    order = shuffled[(place / counts.repeat(counts)).argsort(kind="stable")]
    ranks = np.empty(n_units, dtype=np.intp)
    ranks[order] = np.arange(n_units)
    return ranks[codes]
