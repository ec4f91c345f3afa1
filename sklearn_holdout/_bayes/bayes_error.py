"""The Bayes error, by the best route that the densities allow."""

from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import numpy as np

from .._data import Seed, as_random_state
from .._inference import Estimate
from .densities import Normal
from .line import line_error
from .population import Population
from .reduction import reduce_to_span
from .rules import Rule
from .sobol import Mean, SobolStream, Tally

DEFAULT_TOL = 1e-4
SUMMED = "exact: sum over all possible rows"
NORMAL = "exact: normal probabilities"
_FIRST_POINTS = 2**15
_MOST_POINTS = 2**28
# Points times classes times columns: every density is evaluated at every point.
_MOST_EVALUATIONS = 2**33
# Sampling goes on until ``tol`` is this many standard errors.
_SAFETY = 3.2


class Floor(NamedTuple):
    """The Bayes error, and how it was found."""

    mean: Mean
    method: str

    def estimate(self, population: Population, confidence: float) -> Estimate:
        return self.mean.estimate(confidence, self.method, population.unavoidable)


def find_floor(
    population: Population, tol: float, random_state: Seed, enough: float = np.inf
) -> Floor:
    """Return the Bayes error, remembering whatever would come out the same again.

    Integration stops short of ``tol`` once it has used ``enough`` points.
    """
    rng = as_random_state(random_state)
    memory = population.memory
    if "exact floor" not in memory:
        memory["reduced"] = reduce_to_span(population)
        memory["exact floor"] = _exact_floor(memory["reduced"])
    if memory["exact floor"] is not None:
        return memory["exact floor"]
    if not isinstance(random_state, Integral):
        return _sampled_floor(memory["reduced"], tol, rng, enough)
    if (key := ("floor", tol, random_state, enough)) not in memory:
        memory[key] = _sampled_floor(memory["reduced"], tol, rng, enough)
    return memory[key]


def _exact_floor(population: Population) -> Floor | None:
    stakes, unavoidable = population.stakes, population.unavoidable
    if not stakes.any(axis=0).all():
        return Floor(Mean(unavoidable), "exact: one prediction is always best")
    if (error := _two_normals_error(population)) is not None:
        return Floor(Mean(error), NORMAL)
    if (error := line_error(population)) is not None:
        return Floor(Mean(error), "exact: distribution functions between boundaries")
    if population.atoms is not None:
        error = (stakes.T @ population.atoms.masses).min(axis=0).sum()
        return Floor(Mean(unavoidable + error), SUMMED)
    return None


def _two_normals_error(population: Population) -> float | None:
    if population.normal_parts is None or len(population.normal_parts) != 2:
        return None
    # In the first class's own coordinates, scale and position cause no rounding.
    first, second = (normal for _, _, normal in population.normal_parts)
    pair = [
        Normal(first.whiten(normal.mean), np.tril(first.whitener @ normal.factor))
        for normal in (first, second)
    ]
    rule = Rule.nearest(
        np.array([normal.mean for normal in pair]),
        np.array([normal.whitener.T @ normal.whitener for normal in pair]),
        np.log(population.stakes.max(axis=1)) + [normal.log_peak for normal in pair],
    )
    whitened = Population(population.classes, pair, population.priors, population.costs)
    return replace(rule, codes=population.stakes.argmin(axis=1)).exact_error(whitened)


def _sampled_floor(
    population: Population, tol: float, rng: np.random.RandomState, enough: float
) -> Floor:
    """Average the conditional risk, adding points until it is known to tol."""
    costs, stakes = population.costs, population.stakes
    regrets = (costs - costs.min(axis=1, keepdims=True))[population.priors > 0]
    wanted = tol * regrets.max(axis=0).min() / _SAFETY
    stream = SobolStream(population, rng)
    tally = Tally(len(stakes) * stakes.max(axis=0).min())
    n_steps = stream.steps_for(_FIRST_POINTS)
    shortfalls = {}
    while True:
        for block in stream.advance(n_steps):
            tally.add(stream.by_replicate((stakes.T @ block.masses).min(axis=0)))
        mean = tally.mean()
        if mean.standard_error <= wanted or tally.n_points >= enough:
            method = f"conditional risk at {tally.n_points:,} randomised Sobol points"
            return Floor(mean + Mean(population.unavoidable), method)
        shortfalls[tally.n_points] = shortfall = mean.standard_error / wanted
        if np.isinf(enough):
            _refuse_if_hopeless(shortfalls, tol, len(stakes) * population.n_features)
        n_steps = stream.steps_to_divide_error(shortfall)


def _refuse_if_hopeless(shortfalls: dict[int, float], tol: float, work: int) -> None:
    """Extrapolate hopefully from how the standard error fell as the points grew."""
    rate, first, last = 1.0, min(shortfalls), max(shortfalls)
    if (doublings := np.log2(last / first)) >= 4:
        seen = np.log2(shortfalls[first] / shortfalls[last]) / doublings
        rate = np.clip(seen + 0.1, 0.6, 1)
    most = min(_MOST_POINTS, _MOST_EVALUATIONS // work)
    left = shortfalls[last] * (last / most) ** rate
    if left > 1:
        raise ValueError(
            f"tol={tol:g} would take over {most:,} points on this problem, "
            f"which has no exact route. Use tol={10 * tol * left:.0e} or more."
        )
