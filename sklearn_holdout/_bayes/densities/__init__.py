"""Every kind of distribution that users bring, behind one interface."""

from .atoms import count_vectors, merge_atoms, n_count_vectors
from .base import CONTINUOUS, DISCRETE, Density, Moments, check_alike, pool_moments
from .composite import Independent, Mixture, as_density, check_probabilities
from .normal import Normal, Segment
from .univariate import Table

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
    "check_probabilities",
    "count_vectors",
    "merge_atoms",
    "n_count_vectors",
    "pool_moments",
]
