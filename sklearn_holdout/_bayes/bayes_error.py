"""The Bayes error, by the best route that the densities allow."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from .._data import Seed, as_random_state
from .decision_rule import DecisionRule
from .densities.base import UNDERFLOW
from .densities.normal import Normal
from .one_column import one_column_error
from .population import Population
from .reduction import reduce_to_span
from .sobol import Approximation, ReplicateSums, SobolStream

DEFAULT_TOL = 1e-4
SUMMED = "exact: sum over all possible rows"
NORMAL = "exact: normal probabilities"
_BETWEEN_BOUNDARIES = "exact: distribution functions between boundaries"
_FIRST_POINTS = 2**15
# Points times the work of all the classes' densities, and of weighing each: 10 to 30 s.
_MOST_WORK = 2**33
# Sampling goes on until ``tol`` is this many standard errors.
_SAFETY = 3.2


def find_bayes_error(
    population: Population, tol: float, random_state: Seed, enough: float = np.inf
) -> Approximation:
    """Return the Bayes error, remembering whatever would come out the same again.

    Integration stops short of ``tol`` once it has used ``enough`` points.
    """
    rng = as_random_state(random_state)
    cache = population.cache
    if "reduced" not in cache:
        reduced = reduce_to_span(population)
        cache["reduced"] = reduced, _exact_error(reduced)
    reduced, exact = cache["reduced"]
    if exact is not None:
        return exact
    if not isinstance(random_state, Integral):
        return _integrate(reduced, tol, rng, enough)
    if (key := ("bayes error", tol, random_state, enough)) not in cache:
        cache[key] = _integrate(reduced, tol, rng, enough)
    return cache[key]


def _exact_error(population: Population) -> Approximation | None:
    excess_costs, oracle_cost = population.excess_costs, population.oracle_cost
    if not excess_costs.any(axis=0).all():
        return Approximation(oracle_cost, 0, "exact: one prediction is always best")
    if (error := _two_normals_error(population)) is not None:
        return Approximation(error, 0, NORMAL)
    if (error := one_column_error(population)) is not None:
        return Approximation(error, 0, _BETWEEN_BOUNDARIES)
    if population.atoms is not None:
        error = (
            population.excess_risks(population.atoms.probabilities).min(axis=0).sum()
        )
        return Approximation(oracle_cost + error, 0, SUMMED)
    return None


def _two_normals_error(population: Population) -> float | None:
    """Return the error of the Bayes rule for two normal classes: a quadratic rule."""
    if population.normal_parts is None or len(population.normal_parts) != 2:
        return None
    # In the first class's own coordinates, scale and position cause no rounding.
    first, second = (normal for _, _, normal in population.normal_parts)
    pair = [
        Normal(first.whiten(normal.mean), np.tril(first.whitener @ normal.factor))
        for normal in (first, second)
    ]
    rule = DecisionRule.nearest(
        np.array([normal.mean for normal in pair]),
        np.array([normal.whitener.T @ normal.whitener for normal in pair]),
        np.log(population.excess_costs.max(axis=1))
        + [normal.log_peak for normal in pair],
    )
    whitened = Population(population.classes, pair, population.priors, population.costs)
    rule = replace(rule, codes=population.excess_costs.argmin(axis=1))
    return rule.exact_error(whitened)


def _integrate(
    population: Population, tol: float, rng: np.random.RandomState, enough: float
) -> Approximation:
    """Average the conditional risk, adding points until it is known to tol."""
    costs, excess_costs = population.costs, population.excess_costs
    regrets = (costs - costs.min(axis=1, keepdims=True))[population.priors > 0]
    wanted = tol * regrets.max(axis=0).min() / _SAFETY
    stream = SobolStream(population, rng)
    sums = ReplicateSums(len(excess_costs) * excess_costs.max(axis=0).min())
    most = _MOST_WORK // sum(16 + density.work for density in population.densities)
    if np.isfinite(enough):
        enough = min(enough, most / 8)
    n_steps = stream.steps_for(min(_FIRST_POINTS, most / 64))
    shortfalls: dict[int, float] = {}
    underflowed = 0.0
    while True:
        for block in stream.advance(n_steps):
            risks = population.excess_risks(block.weights).min(axis=0)
            sums.add(stream.by_replicate(risks))
            if not shortfalls:
                is_tiny = (abs(block.points) < UNDERFLOW) & (block.points != 0)
                underflowed += risks @ is_tiny.any(axis=1)
        if underflowed > wanted * sums.n_points:
            raise ValueError(
                f"The classes overlap in values below {UNDERFLOW:g}, which floating "
                "point cannot tell apart. Give such columns as logarithms, as with "
                "scipy.stats.loggamma for gamma, which has the same Bayes error."
            )
        mean = sums.mean("conditional risk")
        if mean.standard_error <= wanted or sums.n_points >= enough:
            return mean + Approximation(population.oracle_cost)
        shortfalls[sums.n_points] = shortfall = mean.standard_error / wanted
        if np.isinf(enough):
            _refuse_if_hopeless(shortfalls, tol, most)
        n_steps = stream.steps_to_divide_error(shortfall)


def _refuse_if_hopeless(shortfalls: dict[int, float], tol: float, most: int) -> None:
    """Raise if even an optimistic rate of convergence would need too many points.

    ``shortfalls`` maps each number of points so far to the standard error reached, as
    a multiple of the one wanted.
    """
    rate, first, last = 1.0, min(shortfalls), max(shortfalls)
    if (doublings := np.log2(last / first)) >= 4:
        seen = np.log2(shortfalls[first] / shortfalls[last]) / doublings
        rate = np.clip(seen + 0.1, 0.6, 1)
    if shortfalls[last] * (last / most) ** rate > 1:
        # This is reached with a quarter of the points, even at the rate of random ones.
        enough = 2 * tol * shortfalls[last] * min(1, np.sqrt(last / most))
        raise ValueError(
            f"tol={tol:g} would take over {most:,} points on this problem, "
            f"which has no exact route. Use tol={1.5 * enough:.0e} or more."
        )
