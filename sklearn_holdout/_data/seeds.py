"""Seeds become ``RandomState`` instances, whose stream NumPy freezes."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from sklearn.utils import check_random_state

from .messages import brief

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


class _NoEntropy(ISeedSequence):
    """Spares the hashing of fresh entropy that ``RandomState(seed)`` then discards."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return np.zeros(n_words, dtype)


def as_random_state(seed: Seed) -> np.random.RandomState:
    """Return a stream: a new one for an integer, else the one given, to advance."""
    if isinstance(seed, np.random.Generator):
        return np.random.RandomState(seed.bit_generator)
    if isinstance(seed, Integral) and 0 <= int(seed) < 2**32:
        stream = np.random.RandomState(np.random.MT19937(_NoEntropy()))
        stream.seed(int(seed))
        return stream
    if seed is None or isinstance(seed, np.random.RandomState):
        return check_random_state(seed)
    raise ValueError(
        "random_state must be None, an integer from 0 to 2**32 - 1, a RandomState "
        f"or a Generator; got {brief(seed)}."
    )
