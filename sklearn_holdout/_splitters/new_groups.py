"""Forward splits that test only groups with no row in train."""

from collections.abc import Iterable, Iterator

import numpy as np

from .._data import IntArray, Labels
from .codes import Split

# A lone window holds out a quarter of the recurring groups, as a default holdout does.
_TURNS_OF_ONE_WINDOW = 4


def keep_groups_apart(
    splits: Iterable[Split], n_splits: int, groups: Labels
) -> Iterator[Split]:
    """Take each group that is on both sides of a split off one of them.

    Such recurring groups take turns, the least tested first. A group whose turn it is
    leaves train, and the others leave test. So in a panel each is tested in one window.
    """
    codes, n_groups = groups.codes, len(groups.values)
    n_turns = n_splits if n_splits > 1 else _TURNS_OF_ONE_WINDOW
    order = _natural_order(groups.values)
    times_tested = np.zeros(n_groups, dtype=np.intp)
    for window, (train, test) in enumerate(splits):
        in_train, in_test = np.zeros((2, n_groups), dtype=bool)
        in_train[codes[train]] = in_test[codes[test]] = True
        is_tested = in_test & ~in_train
        recurring = order[(in_train & in_test)[order]]
        # Dealt like cards: neighbours in the order are often alike, as of one site.
        wait = (np.arange(len(recurring)) - window) % n_turns
        quota = max(np.count_nonzero(wait == 0), int(not is_tested.any()))
        quota = min(quota, np.count_nonzero(in_train) - 1)
        is_tested[recurring[np.lexsort((wait, times_tested[recurring]))[:quota]]] = True
        if not is_tested.any():
            raise ValueError(
                f"new_groups=True needs 2 groups in every split; split {window} has "
                "only one. Use fewer or later windows or, to test the same groups at "
                "later times, new_groups=False."
            )
        times_tested += is_tested
        yield train[~is_tested[codes[train]]], test[is_tested[codes[test]]]


def _natural_order(names: np.ndarray) -> IntArray:
    """Order sorted names so that "p2" precedes "p10", as 2 precedes 10."""
    if not isinstance(names[0], str):
        return np.arange(len(names))
    return np.argsort([len(name) for name in names], kind="stable")
