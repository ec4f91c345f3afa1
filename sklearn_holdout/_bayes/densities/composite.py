"""Distributions made of other distributions."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from scipy import stats
from scipy.linalg import block_diag

from ..._data import FloatArray, Seed, as_random_state, brief, check_count
from .atoms import Atoms, merge_atoms, multiply_atoms
from .base import Density, MeanCovariance, check_alike, pool_moments
from .multivariate import not_a_distribution, wrap_multivariate
from .normal import Normal
from .univariate import is_univariate, wrap_univariate

_MOST_MEMBERS = 5_000


def as_density(distribution: Any, name: str) -> Density:
    """Adapt any distribution that users may pass, in its simplest form."""
    if isinstance(distribution, type):
        raise not_a_distribution(distribution, name)
    if isinstance(distribution, Independent):
        return distribution._simplest()
    if isinstance(distribution, Density):
        return distribution
    if isinstance(distribution, stats.Mixture):
        return Mixture(distribution.components, distribution.weights)
    if hasattr(distribution, "covariance_type"):
        return _from_gaussian_mixture(distribution, name)
    if is_univariate(distribution):
        return wrap_univariate(distribution, name)
    return wrap_multivariate(distribution, name)


def check_probabilities(values: Any, name: str, size: int) -> FloatArray:
    """Return ``size`` probabilities that sum to 1; by default, equal ones."""
    if values is None:
        return np.full(size, 1 / size)
    try:
        shares = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        shares = np.empty(0)
    if shares.shape != (size,) or not (shares >= 0).all():
        raise ValueError(
            f"{name} must be {size} numbers, none negative; got {brief(values)}."
        )
    if not abs(shares.sum() - 1) <= 1e-6:
        raise ValueError(
            f"{name} must sum to 1; got {brief(values)}, which sum to "
            f"{shares.sum():.7g}. Divide them by their sum."
        )
    return shares / shares.sum()


class _Composite(Density):
    """Holds members, and offers the methods that scipy's distributions have."""

    def __init__(self, members: Any, name: str) -> None:
        is_list = isinstance(members, Iterable) and not isinstance(
            members, str | Mapping | Set
        )
        given = list(members) if is_list else []
        if not given:
            raise ValueError(
                f"{name} must be a list of distributions; got {brief(members)}."
            )
        _check_size(len(given), name)
        self._names = [f"{name}[{index}]" for index in range(len(given))]
        self._members = list(map(as_density, given, self._names))
        self.is_custom = any(member.is_custom for member in self._members)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {len(self._members)} distribution(s), "
            f"{len(self.kinds)} column(s)>"
        )

    @property
    def work(self) -> int:
        return sum(member.work for member in self._members)

    def rvs(self, size: int = 1, random_state: Seed = None) -> FloatArray:
        """Draw rows, as an array of shape (size, n_features)."""
        return self.draw(check_count(size, "size"), as_random_state(random_state))

    def logpdf(self, x: Any) -> FloatArray:
        """Return the log density of each row; discrete columns give probabilities."""
        rows = np.asarray(x, dtype=np.float64)
        if rows.ndim < 2:
            rows = rows.reshape((-1, 1) if len(self.kinds) == 1 else (1, -1))
        if rows.shape[1:] != (len(self.kinds),):
            raise ValueError(
                f"x must have {len(self.kinds)} column(s); got shape {np.shape(x)}."
            )
        return self.log_density(rows)

    def _member_moments(self) -> list[MeanCovariance] | None:
        found = [member.moments() for member in self._members]
        known = [moments for moments in found if moments is not None]
        return known if len(known) == len(found) else None


class Mixture(_Composite):
    """A distribution that draws each row from one of several others.

    Parameters
    ----------
    parts : list of distributions
        Any that :class:`~sklearn_holdout.BayesProblem` accepts, with like columns.
    weights : array-like of shape (n_parts,), default=None
        The probability of each part. They sum to 1, and are equal by default.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> from sklearn_holdout import BayesProblem, problems
    >>> flanks = problems.Mixture([norm(-3), norm(3)], weights=[0.2, 0.8])
    >>> print(BayesProblem([norm(0), flanks]).bayes_error())
    0.087
    """

    def __init__(self, parts: Iterable[Any], weights: Any = None) -> None:
        super().__init__(parts, "parts")
        check_alike(self._members, self._names)
        shares = check_probabilities(weights, "weights", len(self._members))
        self._members = [self._members[index] for index in np.flatnonzero(shares)]
        self._weights = shares[shares > 0]
        self.kinds = self._members[0].kinds
        self.n_uniforms = 1 + max(part.n_uniforms for part in self._members)

    def log_density(self, X: FloatArray) -> FloatArray:
        total = np.full(len(X), -np.inf)
        for weight, part in zip(self._weights, self._members, strict=True):
            np.logaddexp(total, np.log(weight) + part.log_density(X), out=total)
        return total

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        chosen = np.searchsorted(self._weights.cumsum()[:-1], uniforms[:, 0])
        rows = np.empty((len(uniforms), len(self.kinds)))
        for index, part in enumerate(self._members):
            if (own := np.flatnonzero(chosen == index)).size:
                rows[own] = part.transform(uniforms[own, 1 : 1 + part.n_uniforms], rng)
        return rows

    def components(self) -> list[tuple[float, Density]]:
        return [
            (weight * share, component)
            for weight, part in zip(self._weights, self._members, strict=True)
            for share, component in part.components()
        ]

    def atoms(self) -> Atoms | None:
        merged = merge_atoms(part.atoms() for part in self._members)
        return merged and Atoms(merged.points, self._weights @ merged.probabilities)

    def moments(self) -> MeanCovariance | None:
        parts = self._member_moments()
        return None if parts is None else pool_moments(self._weights, parts)


class Independent(_Composite):
    """A distribution whose columns, or blocks of columns, are independent.

    Parameters
    ----------
    columns : list of distributions
        Any that :class:`~sklearn_holdout.BayesProblem` accepts, discrete or
        continuous. One of several dimensions gives several columns.

    Examples
    --------
    >>> from scipy.stats import bernoulli, poisson
    >>> from sklearn_holdout import BayesProblem, problems
    >>> ham = problems.Independent([poisson(1), bernoulli(0.1)])
    >>> spam = problems.Independent([poisson(4), bernoulli(0.6)])
    >>> print(BayesProblem({"ham": ham, "spam": spam}).bayes_error())
    0.121
    """

    def __init__(self, columns: Iterable[Any]) -> None:
        super().__init__(columns, "columns")
        self.kinds = tuple(kind for block in self._members for kind in block.kinds)
        _check_size(len(self.kinds), "columns")
        self.n_uniforms = sum(block.n_uniforms for block in self._members)

    def _simplest(self) -> Density:
        normals = [block for block in self._members if isinstance(block, Normal)]
        if len(normals) < len(self._members):
            return self if len(self._members) > 1 else self._members[0]
        mean = np.concatenate([normal.mean for normal in normals])
        return Normal(mean, block_diag(*(normal.factor for normal in normals)))

    def log_density(self, X: FloatArray) -> FloatArray:
        blocks = _split(X, [len(block.kinds) for block in self._members])
        total = np.zeros(len(X))
        for block, columns in zip(self._members, blocks, strict=True):
            # An infinite density in one column must not hide a zero in another.
            total += np.minimum(block.log_density(columns), 1e300)
        return total

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        shares = _split(uniforms, [block.n_uniforms for block in self._members])
        pairs = zip(self._members, shares, strict=True)
        return np.hstack([block.transform(share, rng) for block, share in pairs])

    def atoms(self) -> Atoms | None:
        return multiply_atoms([block.atoms() for block in self._members])

    def moments(self) -> MeanCovariance | None:
        if (blocks := self._member_moments()) is None:
            return None
        means, covariances = zip(*blocks, strict=True)
        return MeanCovariance(np.concatenate(means), block_diag(*covariances))


def _check_size(size: int, name: str) -> None:
    if size > _MOST_MEMBERS:
        raise ValueError(
            f"{name} must number at most {_MOST_MEMBERS:,}; got {size:,}. Leave out "
            "those that matter least."
        )


def _split(array: FloatArray, widths: list[int]) -> list[FloatArray]:
    return np.split(np.asfortranarray(array), np.cumsum(widths)[:-1], axis=1)


def _from_gaussian_mixture(model: Any, name: str) -> Mixture:
    if not hasattr(model, "means_"):
        raise ValueError(
            f"{name} is a {type(model).__name__} that is not fitted. Fit it on the "
            "rows of its class first."
        )
    covariances = model.covariances_
    if model.covariance_type == "tied":
        covariances = [covariances] * len(model.means_)
    elif model.covariance_type != "full":
        covariances = [np.eye(model.means_.shape[1]) * each for each in covariances]
    pairs = zip(model.means_, covariances, strict=True)
    parts = [Normal.from_covariance(mean, spread, name) for mean, spread in pairs]
    return Mixture(parts, model.weights_)
