"""The true errors of several models on a known problem, from the same points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._data import FloatArray, Seed, as_random_state, check_count
from .._inference import Estimate
from .._meta_estimators import learns_nothing
from .asymptotic import SampledRules, find_limit
from .bayes_error import DEFAULT_TOL, NORMAL, SUMMED, find_bayes_error
from .decision_rule import DecisionRule
from .fitted_models import check_classifier, linear_rule, predict_codes, sklearn_name
from .neighbour_vote import NeighbourVote
from .population import population_of
from .sobol import (
    N_REPLICATES,
    Approximation,
    ReplicateSums,
    SobolStream,
    WeightedPoints,
)

DEFAULT_POINTS = 2**16
_MOST_POINTS = 2**24
# A discrete problem of up to this many points is summed, whatever n_samples is.
_ALWAYS_SUMMED = 2**17


class _Risk(NamedTuple):
    """An expected cost, in terms that cancel when two are subtracted."""

    exact: Approximation
    n_bayes_errors: int  # how often the Bayes error is added: -1, 0 or 1
    regrets: FloatArray | None = None  # (N_REPLICATES, n_points), whose mean is added


class _Predictor(NamedTuple):
    """A model as a function of points, for when no formula gives its error."""

    # Returns class codes, (n_points,), or their probabilities, (n_classes, n_points).
    predict: Callable[[WeightedPoints], np.ndarray]
    is_random: bool = False


def check_n_samples(n_samples: Any) -> int:
    """Return a number of points that fits in memory."""
    if check_count(n_samples, "n_samples") > _MOST_POINTS:
        raise ValueError(
            f"n_samples must be at most {_MOST_POINTS:,}; got {n_samples:,}. For more, "
            "average the results of several values of random_state."
        )
    return int(n_samples)


class TrueErrors:
    """The errors of models on a known problem, by their position in ``models``.

    Each is exact where a formula or a finite sum gives it. Otherwise it is the Bayes
    error plus the model's mean regret, at points that all the models share. If
    ``asymptotic``, it is the error that the model tends to with endless data.

    Attributes
    ----------
    failures : dict of int to Exception
        What some of the models raised. The others are evaluated all the same.
    """

    def __init__(
        self,
        problem: Any,
        models: Sequence[Any],
        *,
        asymptotic: bool,
        confidence: float = 0.95,
        random_state: Seed = 0,
        n_samples: int = DEFAULT_POINTS,
    ) -> None:
        self._population, self._confidence = population_of(problem), confidence
        self._n_samples = check_n_samples(n_samples)
        rng = as_random_state(random_state)
        self._seed = int(
            random_state if isinstance(random_state, Integral) else rng.randint(2**31)
        )
        # The points must be independent of those that the seed gives the Bayes error.
        rng = np.random.RandomState([self._seed, 1])
        # A stream of its own leaves the points the same whichever models are given.
        self._model_rng = np.random.RandomState(rng.randint(2**31))
        self._risks: dict[int, _Risk] = {}
        self.failures: dict[int, Exception] = {}
        self._evaluate(models, asymptotic, rng)

    @property
    def bayes_error(self) -> Estimate:
        """The Bayes error that the excesses are measured from."""
        return self._bayes_error.estimate(
            self._confidence, self._population.oracle_cost
        )

    def error(self, index: int) -> Estimate:
        """Return a model's error, or raise what it raised."""
        total = self._total(self._risk(index))
        return total.estimate(self._confidence, self._population.oracle_cost)

    def excess(self, index: int) -> Estimate:
        """Return a model's error minus the Bayes error, or raise what it raised."""
        exact, n_bayes_errors, regrets = self._risk(index)
        total = self._total(_Risk(exact, n_bayes_errors - 1, regrets))
        return total.estimate(self._confidence, 0.0)

    def difference(self, first: int, second: int) -> Estimate:
        """Return the first model's error minus the second's, with a p-value."""
        one, other = self._risk(first), self._risk(second)
        regrets = one.regrets
        if other.regrets is not None:
            regrets = (0 if regrets is None else regrets) - other.regrets
        n_bayes_errors = one.n_bayes_errors - other.n_bayes_errors
        gap = self._total(_Risk(one.exact + -other.exact, n_bayes_errors, regrets))
        if not gap.standard_error:
            # Exact values still carry rounding, which must not pass for a difference.
            is_real = abs(gap.value) > 1e-11 * abs(self.error(first).value)
            gap = Approximation(gap.value if is_real else 0.0, 0, "exact")
        return replace(gap.estimate(self._confidence, -np.inf), p_value=gap.p_value())

    @cached_property
    def _bayes_error(self) -> Approximation:
        # Beyond this, its noise is small beside that of the models' regrets.
        enough = 32 * self._n_samples
        return find_bayes_error(self._population, DEFAULT_TOL, self._seed, enough)

    def _risk(self, index: int) -> _Risk:
        if index in self.failures:
            raise self.failures[index]
        return self._risks[index]

    def _total(self, risk: _Risk) -> Approximation:
        total, excess_costs = risk.exact, self._population.excess_costs
        if risk.regrets is not None:
            sums = ReplicateSums(len(excess_costs) * excess_costs.max())
            total += sums.add(risk.regrets).mean("regret")
        if risk.n_bayes_errors:
            total += (
                self._bayes_error if risk.n_bayes_errors > 0 else -self._bayes_error
            )
        return total

    def _evaluate(
        self, models: Sequence[Any], asymptotic: bool, rng: np.random.RandomState
    ) -> None:
        summed, sampled = {}, {}
        for index, model in enumerate(models):
            try:
                is_limit = asymptotic and not learns_nothing(model)
                route = (
                    self._in_the_limit(model) if is_limit else self._as_fitted(model)
                )
            except Exception as error:
                self.failures[index] = error
                continue
            if isinstance(route, _Risk):
                self._risks[index] = route
            elif self._atoms is None or route.is_random:
                sampled[index] = route
            else:
                summed[index] = route
        if summed and self._atoms is not None:
            for index, (regrets,) in self._regrets(summed, [self._atoms]).items():
                self._risks[index] = _Risk(Approximation(regrets.sum(), 0, SUMMED), 1)
        if sampled:
            stream = SobolStream(self._population, rng)
            blocks = stream.advance(stream.steps_for(self._n_samples))
            for index, found in self._regrets(sampled, blocks).items():
                regrets = np.hstack([stream.by_replicate(each) for each in found])
                self._risks[index] = _Risk(Approximation(0.0), 1, regrets)

    @cached_property
    def _atoms(self) -> WeightedPoints | None:
        if (atoms := self._population.atoms) is None:
            return None
        possible = self._population.priors @ atoms.probabilities > 0
        if possible.sum() > max(self._n_samples, _ALWAYS_SUMMED):
            return None
        return WeightedPoints(atoms.points[possible], atoms.probabilities[:, possible])

    def _as_fitted(self, model: Any) -> _Risk | _Predictor:
        population = self._population
        check_classifier(model, population)
        is_bayes_rule = sklearn_name(model) == "BayesClassifier"
        if is_bayes_rule and population_of(model.problem) is population:
            return _Risk(Approximation(0.0, 0, "exact: the Bayes rule"), 1)
        return self._by_formula(linear_rule(model, population)) or _Predictor(
            lambda block: predict_codes(model, population, block.points)
        )

    def _in_the_limit(self, model: Any) -> _Risk | _Predictor:
        limit = find_limit(model, self._population, self._model_rng)
        if isinstance(limit, NeighbourVote):
            return self._by_vote(limit)
        if isinstance(limit, list):
            return _Predictor(partial(_predict_by_replicate, limit), is_random=True)
        return self._by_formula(limit) or _Predictor(lambda b: limit.decide(b.points))

    def _by_formula(self, rule: DecisionRule | None) -> _Risk | None:
        error = None if rule is None else rule.exact_error(self._population)
        return None if error is None else _Risk(Approximation(error, 0, NORMAL), 0)

    def _by_vote(self, vote: NeighbourVote) -> _Predictor:
        priors = self._population.priors
        n_rows = self._n_samples if self._atoms is None else len(self._atoms.points)
        is_exact = vote.can_enumerate(len(priors), n_rows)

        def predict(block: WeightedPoints) -> FloatArray:
            joint = priors[:, None] * block.weights
            posteriors = joint / np.maximum(joint.sum(axis=0), np.finfo(float).tiny)
            if is_exact:
                return vote.class_probabilities(posteriors)
            return vote.sample(posteriors, self._model_rng)

        return _Predictor(predict, is_random=not is_exact)

    def _regrets(
        self, predictors: dict[int, _Predictor], blocks: Iterable[WeightedPoints]
    ) -> dict[int, list[FloatArray]]:
        """Return, for each model that does not fail, its regrets on each block."""
        found: dict[int, list[FloatArray]] = {index: [] for index in predictors}
        for block in blocks:
            risks = self._population.excess_risks(block.weights)
            regrets = risks - risks.min(axis=0)
            # Rounding between tied predictions must not pass for evidence.
            regrets[regrets < 1e-13 * risks] = 0
            for index in list(found):
                try:
                    predicted = predictors[index].predict(block)
                except Exception as error:
                    self.failures[index] = error
                    del found[index]
                    continue
                if predicted.ndim == 2:
                    found[index].append((predicted * regrets).sum(axis=0))
                else:
                    found[index].append(regrets[predicted, np.arange(len(predicted))])
            if not found:
                break
        return found


def _predict_by_replicate(
    rules: list[SampledRules], block: WeightedPoints
) -> FloatArray:
    """Give the points of each replicate to that replicate's own rules."""
    n_classes, n_features = len(block.weights), block.points.shape[1]
    points = block.points.reshape(n_classes, N_REPLICATES, -1, n_features)
    by_replicate = [
        rule.class_probabilities(points[:, index].reshape(-1, n_features), n_classes)
        for index, rule in enumerate(rules)
    ]
    by_source = [each.reshape(n_classes, n_classes, -1) for each in by_replicate]
    return np.stack(by_source, axis=2).reshape(n_classes, -1)
