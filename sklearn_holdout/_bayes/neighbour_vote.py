"""Nearest neighbours in the limit: a vote among labels drawn from the posterior."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from .._data import FloatArray
from .densities.atoms import count_vectors, n_count_vectors

_MOST_TERMS = 2**26
_MOST_OUTCOMES = 2**18
_TERMS_PER_BLOCK = 2**18


@dataclass(frozen=True)
class NeighbourVote:
    """A vote among ``size`` labels. Ties go to the first class, as in scikit-learn."""

    size: int

    def can_enumerate(self, n_classes: int, n_rows: int) -> bool:
        """Tell whether every outcome can be listed for this many rows."""
        n_outcomes = n_count_vectors(self.size, n_classes)
        return n_outcomes <= min(_MOST_OUTCOMES, _MOST_TERMS / n_rows)

    def class_probabilities(self, posteriors: FloatArray) -> FloatArray:
        """Return the probability that each class wins at each row."""
        counts = count_vectors(self.size, len(posteriors)).astype(np.float64)
        log_ways = gammaln(self.size + 1) - gammaln(counts + 1).sum(axis=1)
        wins = np.eye(len(posteriors))[:, counts.argmax(axis=1)]
        logs = np.log(np.maximum(posteriors, np.finfo(float).tiny))
        n_blocks = 1 + len(counts) * logs.shape[1] // _TERMS_PER_BLOCK
        blocks = np.array_split(logs, min(n_blocks, logs.shape[1]), axis=1)
        return np.hstack(
            [wins @ np.exp(counts @ b + log_ways[:, None]) for b in blocks]
        )

    def sample(self, posteriors: FloatArray, rng: np.random.RandomState) -> FloatArray:
        """Vote once at each row: an unbiased estimate of the classes' probabilities."""
        generator = np.random.default_rng(rng.randint(2**31))
        winners = generator.multinomial(self.size, posteriors.T).argmax(axis=1)
        return np.eye(len(posteriors))[:, winners]
