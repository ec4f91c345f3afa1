"""Finding the classes that some fit never sees."""

import numpy as np

from ..._data import BoolArray, Labels, brief_list, count_classes
from ..._data.messages import counted
from ..._splitters.splits import Splits


def find_untrained_classes(splits: Splits, classes: Labels) -> BoolArray:
    """Mark the classes that occur, and that any train set lacks."""
    counts = count_classes(classes)
    if splits.is_leave_one_out:
        return counts == 1
    is_lacking = np.zeros(len(counts), dtype=bool)
    for split in range(splits.n_splits):
        is_lacking |= splits.count_train(split, classes.codes, counts) == 0
    return is_lacking & (counts > 0)


def describe_untrained_classes(splits: Splits, classes: Labels) -> str | None:
    """Return a clause that names those classes, if there are any."""
    if not len(lacking := np.flatnonzero(find_untrained_classes(splits, classes))):
        return None
    names = brief_list(classes.values[lacking])
    if len(lacking) > 1:
        return f"some splits train on no row of the classes {names}"
    rows = counted(int(count_classes(classes)[lacking[0]]), "row")
    return f"some splits train on no row of the class {names}, which has {rows}"
