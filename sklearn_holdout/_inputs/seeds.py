"""Seeds become ``RandomState`` instances, whose stream NumPy freezes."""

from numbers import Integral
from typing import TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from .messages import brief

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def as_random_state(seed: Seed) -> np.random.RandomState:
    """Return a stream: a new one for an integer, else the one given, to advance."""
    if isinstance(seed, np.random.Generator):
        return np.random.RandomState(seed.bit_generator)
    is_stream = seed is None or isinstance(seed, np.random.RandomState)
    if is_stream or (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        return check_random_state(seed)
    raise ValueError(
        "random_state must be None, an integer from 0 to 2**32 - 1, a RandomState "
        f"or a Generator; got {brief(seed)}."
    )
