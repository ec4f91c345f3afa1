"""Every kind of distribution that users bring, behind one interface."""

from .atoms import count_vectors, merge_atoms, n_count_vectors
from .audit import check_normalised
from .base import (
    CONTINUOUS,
    DISCRETE,
    Density,
    Moments,
    check_alike,
    normalise,
    pool_moments,
)
from .composite import Independent, Mixture, as_density, check_probabilities
from .lattice import Table
from .normal import Normal, Segment

__all__ = [
    "CONTINUOUS",
    "DISCRETE",
    "Density",
    "Independent",
    "Mixture",
    "Moments",
    "Normal",
    "Segment",
    "Table",
    "as_density",
    "check_alike",
    "check_normalised",
    "check_probabilities",
    "count_vectors",
    "merge_atoms",
    "n_count_vectors",
    "normalise",
    "pool_moments",
]
