"""Finding the classes that some fit never sees."""

import numpy as np

from ..._data import BoolArray, Labels, brief_list, count_classes
from ..._data.messages import counted
from ..._splitters.splits import Splits


def find_untrained_classes(splits: Splits, classes: Labels) -> BoolArray:
    """Mark the classes that occur, and that any train set lacks."""
    counts = count_classes(classes)
    # A larger class does not fit among the rows that a split leaves out.
    is_small = (counts > 0) & (counts <= splits.n_rows - splits.train_sizes.min())
    is_lacking = is_small
    if is_small.any() and not splits.is_leave_one_out:
        is_lacking = np.zeros_like(is_small)
        for train, _ in splits:
            is_lacking |= is_small & (count_classes(classes, train) == 0)
    return is_lacking


def describe_untrained_classes(splits: Splits, classes: Labels) -> str | None:
    """Return a clause that names those classes, if there are any."""
    if not len(lacking := np.flatnonzero(find_untrained_classes(splits, classes))):
        return None
    names = brief_list(classes.values[lacking])
    if len(lacking) > 1:
        return f"some splits train on no row of the classes {names}"
    rows = counted(int(count_classes(classes)[lacking[0]]), "row")
    return f"some splits train on no row of the class {names}, which has {rows}"
