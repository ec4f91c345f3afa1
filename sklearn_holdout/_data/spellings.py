"""Finding names that differ only in case or in outer spaces."""

from typing import NamedTuple

import numpy as np

from .arrays import IntArray
from .messages import brief


class Spellings(NamedTuple):
    """Distinct names, some of which are probably one name typed in several ways.

    Attributes
    ----------
    firsts : ndarray of shape (n_names,)
        The position of the first spelling of each name.
    example : str
        Two spellings of one name, and how many more names have several.
    """

    firsts: IntArray
    example: str


def find_spellings(names: np.ndarray) -> Spellings | None:
    """Compare distinct groups or classes; None if they all differ in earnest."""
    if names.dtype.kind not in "OUST":
        return None
    items = names.tolist()
    keys = [x.strip().lower() if isinstance(x, str | bytes) else x for x in items]
    if len(set(keys)) == len(keys):
        return None
    first_of_key: dict[object, int] = {}
    firsts = np.array([first_of_key.setdefault(key, i) for i, key in enumerate(keys)])
    variants = np.flatnonzero(firsts != np.arange(len(keys)))
    example = f"{brief(items[firsts[variants[0]]])} and {brief(items[variants[0]])}"
    n_more = len(np.unique(firsts[variants])) - 1
    return Spellings(firsts, f"{example}, and {n_more:,} more" if n_more else example)
