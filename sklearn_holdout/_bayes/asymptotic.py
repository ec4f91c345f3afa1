"""What unfitted models become, given endless data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from .._data import FloatArray, brief
from .decision_rule import DecisionRule
from .densities.base import Density, MeanCovariance, pool_moments
from .densities.normal import Normal
from .fitted_models import SCALERS, flatten, sklearn_name
from .neighbour_vote import NeighbourVote
from .population import Population
from .sobol import N_REPLICATES

_ROWS_FOR_MOMENTS = 2**15
_ALTERNATIVE = "Fit it on a large problem.sample(...) and call problem.error."
# The parameters whose effect in the limit is known. Others must keep their defaults.
_UNDERSTOOD = {
    "GaussianNB": "priors var_smoothing",
    "KNeighborsClassifier": "algorithm leaf_size metric n_jobs n_neighbors p weights",
    "LinearDiscriminantAnalysis": (
        "n_components priors shrinkage solver store_covariance"
    ),
    "NearestCentroid": "priors shrink_threshold",
    "QuadraticDiscriminantAnalysis": (
        "priors reg_param shrinkage solver store_covariance tol"
    ),
}
# Distances under which only the row itself is at distance zero.
_METRICS = ("minkowski", "euclidean", "manhattan", "cityblock", "chebyshev", "l1", "l2")


class SampledRules(NamedTuple):
    """The rules fitted on a large sample and on each half of it."""

    whole: DecisionRule
    first: DecisionRule
    second: DecisionRule

    def class_probabilities(self, X: FloatArray, n_classes: int) -> FloatArray:
        """Return the weight of each predicted class, as (n_classes, n_rows).

        A rule's excess error falls as one over its sample's size, so these weights
        cancel it (Richardson's extrapolation).
        """
        whole, first, second = (np.eye(n_classes)[:, rule.decide(X)] for rule in self)
        return 2 * whole - (first + second) / 2


def find_limit(
    estimator: Any, population: Population, rng: np.random.RandomState
) -> NeighbourVote | DecisionRule | list[SampledRules]:
    """Return the vote or the rule that an estimator tends to.

    Where the classes' moments must be sampled there is one rule per replicate, each
    from its own sample, so that the interval shows that noise too.
    """
    *scalers, model = flatten(estimator) or [estimator]
    _check_understood(scalers, model)
    _check_parameters(estimator, population)
    if sklearn_name(model) == "KNeighborsClassifier":
        return NeighbourVote(model.n_neighbors if model.weights != "distance" else 1)
    present = np.flatnonzero(population.priors)
    densities = [population.densities[code] for code in present.tolist()]
    known = [density.moments() for density in densities]

    def rule_for(moments: list[MeanCovariance]) -> DecisionRule:
        rule = _limit_rule(scalers, model, moments, population.priors[present])
        return replace(rule, codes=present)

    def sample() -> list[MeanCovariance]:
        pairs = zip(known, densities, strict=True)
        return [each or _sample_moments(density, rng) for each, density in pairs]

    if all(known):
        return rule_for(sample())
    rules = []
    for _ in range(N_REPLICATES):
        halves = sample(), sample()
        whole = [
            pool_moments(np.full(2, 0.5), two) for two in zip(*halves, strict=True)
        ]
        rules.append(SampledRules(rule_for(whole), *map(rule_for, halves)))
    return rules


def _check_understood(scalers: list[Any], model: Any) -> None:
    if (name := sklearn_name(model)) not in _UNDERSTOOD:
        raise ValueError(
            f"The asymptotic error of {brief(model)} is not known; only that of the "
            "linear and quadratic discriminants, GaussianNB, NearestCentroid and "
            f"KNeighborsClassifier is. {_ALTERNATIVE}"
        )
    given, defaults = model.get_params(deep=False), type(model)().get_params()
    odd = [
        key
        for key in sorted(given.keys() - _UNDERSTOOD[name].split())
        if repr(given[key]) != repr(defaults[key])
    ]
    is_shrunk = given.get("shrinkage") not in (None, "auto") or given.get("reg_param")
    is_invariant = name.endswith("Analysis") and not is_shrunk
    if name == "KNeighborsClassifier":
        is_invariant = True
        is_nearest = model.weights == "distance" and model.n_neighbors == 1
        odd += [] if model.weights in ("uniform", None) or is_nearest else ["weights"]
        odd += [] if model.metric in _METRICS else ["metric"]
    if odd:
        raise ValueError(
            f"The asymptotic error of {name} is not known with "
            f"{odd[0]}={brief(given[odd[0]])}. {_ALTERNATIVE}"
        )
    for scaler in scalers:
        if sklearn_name(scaler) not in (
            SCALERS if is_invariant else ["StandardScaler"]
        ):
            raise ValueError(
                f"The asymptotic error of {name} is not known behind "
                f"{brief(scaler)}. {_ALTERNATIVE}"
            )


def _check_parameters(estimator: Any, population: Population) -> None:
    """Let scikit-learn raise for invalid parameters, by a fit on a little noise."""
    y = np.repeat(np.flatnonzero(population.priors), 3 * population.n_features + 20)
    X = np.random.RandomState(0).standard_normal((len(y), population.n_features))
    clone(estimator).fit(X, y)


def _sample_moments(density: Density, rng: np.random.RandomState) -> MeanCovariance:
    rows = density.draw(_ROWS_FOR_MOMENTS, rng)
    mean = rows.mean(axis=0)
    centred = rows - mean
    covariance = centred.T @ centred / len(rows)
    # One row that holds much of a column's variance is the mark of an infinite one.
    is_infinite = (centred**2).max(axis=0) > 0.5 * len(rows) * np.diag(covariance)
    return MeanCovariance(mean + (np.nan if is_infinite.any() else 0), covariance)


def _limit_rule(
    scalers: list[Any], model: Any, moments: list[MeanCovariance], shares: FloatArray
) -> DecisionRule:
    name = sklearn_name(model)
    means, covariances = (np.array(each) for each in zip(*moments, strict=True))
    priors = getattr(model, "priors", None)
    if priors is None or isinstance(priors, str):
        priors = np.ones(len(shares)) if priors == "uniform" else shares
    priors = np.asarray(priors, dtype=np.float64) / np.sum(priors)
    needs_spread = name != "NearestCentroid" or scalers or _weighs_priors(model, priors)
    if not needs_spread:
        covariances = np.ones_like(covariances)
    if not (np.isfinite(means).all() and np.isfinite(covariances).all()):
        raise ValueError(
            f"{name} has no limit on this problem: a class has no finite mean or "
            "variance. Fit it on problem.sample(...) and call problem.error."
        )
    total = pool_moments(shares, list(map(MeanCovariance, means, covariances)))
    variances, units = np.diag(total.covariance), np.ones(means.shape[1])
    if any(getattr(scaler, "with_std", False) for scaler in scalers):
        units = np.sqrt(np.where(variances > 0, variances, 1))
    squared_units = np.outer(units, units)
    precisions, log_weights = _PRECISIONS_OF[name](
        model, covariances / squared_units, shares, priors, variances / units**2
    )
    with np.errstate(divide="ignore"):
        return DecisionRule.nearest(
            means, precisions / squared_units, log_weights + np.log(priors)
        )


# Each function below takes the model, the classes' covariances, their true shares, the
# model's priors and the columns' variances. It returns the precision matrix by which
# the model measures distance, or one per class, and each class's normalising term.
_Precisions = tuple[FloatArray, FloatArray | float]


def _linear(
    model: Any, covariances: FloatArray, shares: FloatArray, priors: FloatArray, _: Any
) -> _Precisions:
    weights = shares if model.solver == "svd" else priors
    pooled = _shrink(np.tensordot(weights, covariances, axes=1), model.shrinkage)
    scales = np.sqrt(np.where(np.diag(pooled) > 0, np.diag(pooled), 1))
    units = np.outer(scales, scales)
    return np.linalg.pinv(pooled / units, 1e-12, hermitian=True) / units, 0.0


def _quadratic(model: Any, covariances: FloatArray, *_: Any) -> _Precisions:
    if getattr(model, "solver", "svd") != "svd":
        return _invert([_shrink(each, model.shrinkage) for each in covariances])
    ridge = model.reg_param * np.eye(covariances.shape[1])
    return _invert(list((1 - model.reg_param) * covariances + ridge))


def _naive(
    model: Any, covariances: FloatArray, _: Any, __: Any, variances: FloatArray
) -> _Precisions:
    smoothing = model.var_smoothing * variances.max()
    return _invert([np.diag(np.diag(each) + smoothing) for each in covariances])


def _weighs_priors(centroid: Any, priors: FloatArray) -> bool:
    """Unequal priors also change its distance; counted ones are never quite equal."""
    is_counted = isinstance(centroid.priors, str) and centroid.priors == "empirical"
    return is_counted or not np.isclose(priors, 1 / len(priors)).all()


def _centroid(
    model: Any, covariances: FloatArray, shares: FloatArray, priors: FloatArray, _: Any
) -> _Precisions:
    if not _weighs_priors(model, priors):
        # The priors are then ignored, and so must be cancelled.
        return np.eye(covariances.shape[1]), -np.log(priors)
    within = np.einsum("k,kii->i", shares, covariances)
    return np.diag(1 / np.where(within > 0, within, 1)), 0.0


def _shrink(covariance: FloatArray, shrinkage: Any) -> FloatArray:
    # Automatic shrinkage fades as the rows grow in number.
    share = 0 if shrinkage in (None, "auto") else shrinkage
    target = np.diag(covariance).mean() * np.eye(len(covariance))
    return (1 - share) * covariance + share * target


def _invert(covariances: list[FloatArray]) -> _Precisions:
    name = "The normal distribution that this model fits to a class"
    normals = [Normal.from_covariance(c[0] * 0, c, name) for c in covariances]
    precisions = [normal.whitener.T @ normal.whitener for normal in normals]
    return np.array(precisions), np.array([normal.log_peak for normal in normals])


_PRECISIONS_OF: dict[str, Callable[..., _Precisions]] = {
    "GaussianNB": _naive,
    "LinearDiscriminantAnalysis": _linear,
    "NearestCentroid": _centroid,
    "QuadraticDiscriminantAnalysis": _quadratic,
}
