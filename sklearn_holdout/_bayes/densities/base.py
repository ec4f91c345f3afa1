"""What the package needs to know of a distribution."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._data import FloatArray
from .atoms import Atoms

CONTINUOUS = "continuous"
DISCRETE = "discrete"
# Nearer to zero than this, floating-point numbers soon run out.
UNDERFLOW = 1e-300


class MeanCovariance(NamedTuple):
    """A mean and a covariance matrix, not finite where they do not exist."""

    mean: FloatArray  # (n_features,)
    covariance: FloatArray  # (n_features, n_features)


class Density(ABC):
    """A distribution of rows. The optional methods open exact routes."""

    # What each column's density is relative to. Only like kinds can be compared.
    kinds: tuple[str, ...]
    # How many uniform numbers make a row. With none, rows come from the stream.
    n_uniforms = 0
    # Whether there is one continuous column, with ``cdf``, ``sf`` and ``quantiles``.
    has_cdf = False
    # Whether the density may have spikes or steps that only its ``cdf`` reveals.
    may_have_spikes = False
    # Whether users' own code gives the density, which may then not be normalised.
    is_custom = False

    @property
    def work(self) -> int:
        """The time to evaluate one row, in steps of arithmetic on one column."""
        return 8 + len(self.kinds)

    @abstractmethod
    def log_density(self, X: FloatArray) -> FloatArray:
        """Return the log of the density or probability of each row."""

    @abstractmethod
    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        """Map points of the unit cube, (n_rows, n_uniforms), to rows."""

    def draw(self, n_rows: int, rng: np.random.RandomState) -> FloatArray:
        """Return independent rows."""
        return self.transform(rng.random_sample((n_rows, self.n_uniforms)), rng)

    def components(self) -> list[tuple[float, "Density"]]:
        """List the weighted parts, none of which is a mixture."""
        return [(1.0, self)]

    def atoms(self) -> Atoms | None:
        """List the possible rows, if that can be done."""
        return None

    def moments(self) -> MeanCovariance | None:
        """Return the mean and covariance, if they are known."""
        if (atoms := self.atoms()) is None:
            return None
        mean = atoms.probabilities @ atoms.points
        centred = atoms.points - mean
        return MeanCovariance(mean, (centred.T * atoms.probabilities) @ centred)

    def cdf(self, x: FloatArray) -> FloatArray:
        """Return the probability below each value."""
        raise NotImplementedError

    def sf(self, x: FloatArray) -> FloatArray:
        """Return the probability above each value."""
        return 1 - self.cdf(x)

    def quantiles(self, tails: FloatArray) -> FloatArray:
        """Return the values that cut these probabilities off either end."""
        raise NotImplementedError


def pool_moments(
    weights: FloatArray, parts: Sequence[MeanCovariance]
) -> MeanCovariance:
    """Return the moments of a mixture."""
    means = np.array([part.mean for part in parts])
    with np.errstate(invalid="ignore"):
        mean = weights @ means
        between = ((means - mean).T * weights) @ (means - mean)
        within = np.tensordot(weights, [part.covariance for part in parts], axes=1)
    return MeanCovariance(mean, within + between)


def normalise(logs: FloatArray) -> FloatArray:
    """Exponentiate, scaling each column to a sum of 1; one of -inf stays 0."""
    shares = np.exp(logs - np.maximum(logs.max(axis=0), np.finfo(float).min))
    shares /= np.maximum(shares.sum(axis=0), 1)
    return shares


def check_alike(densities: Sequence[Density], names: Sequence[str]) -> None:
    """Raise unless the densities can be compared, column by column."""
    first = densities[0].kinds
    for density, name in zip(densities, names, strict=True):
        if len(density.kinds) != len(first):
            raise ValueError(
                f"{names[0]} has {len(first)} column(s), but {name} has "
                f"{len(density.kinds)}. Give them the same dimension."
            )
        for column, (one, other) in enumerate(zip(first, density.kinds, strict=True)):
            if one != other:
                raise ValueError(
                    f"Column {column} is {one} in {names[0]} but {other} in {name}, "
                    "so their densities cannot be compared. Use one kind for both."
                )
