"""The true errors of several models on a known problem, from the same points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._data import (
    FloatArray,
    IntArray,
    Seed,
    as_random_state,
    check_count,
    check_share,
)
from .._inference import Estimate
from .asymptotic import SampledRule, find_limit
from .bayes_error import DEFAULT_TOL, NORMAL, SUMMED, Floor, find_floor
from .classifier import BayesClassifier
from .fitted import check_classifier, linear_rule, predict_codes
from .population import Population, population_of
from .rules import Rule
from .sobol import N_REPLICATES, Block, Mean, SobolStream, Tally
from .votes import Vote

DEFAULT_POINTS = 2**16
_MOST_POINTS = 2**24
# A discrete problem of up to this many points is summed, whatever n_samples is.
_ALWAYS_SUMMED = 2**17


class _Loss(NamedTuple):
    """The sum of ``known``, ``floors`` Bayes errors, and the mean of ``regrets``."""

    method: str
    floors: int
    known: float = 0.0
    regrets: FloatArray | None = None


class _Judge(NamedTuple):
    """Gives each row's class, or each class's chance; ``is_noisy`` if by luck."""

    decide: Callable[[Block], IntArray | FloatArray]
    is_noisy: bool = False


def goes_with_either(model: Any) -> bool:
    """Tell whether a model has nothing to learn, so is neither fitted nor unfitted."""
    is_rule = callable(model) or hasattr(model, "predict")
    return isinstance(model, BayesClassifier) or (is_rule and not hasattr(model, "fit"))


@dataclass(frozen=True)
class TrueLosses:
    """The models' errors, by position. ``failures`` holds what some of them raised."""

    failures: dict[int, Exception]
    _losses: dict[int, _Loss]
    _population: Population
    _confidence: float
    _floor_seed: int
    _n_samples: int

    @property
    def bayes_error(self) -> Estimate:
        """The Bayes error that the excesses are measured from."""
        return self._floor.estimate(self._population, self._confidence)

    def error(self, index: int) -> Estimate:
        """Return a model's error, or raise what it raised."""
        return self._estimate(self._loss(index), self._population.unavoidable)

    def excess(self, index: int) -> Estimate:
        """Return a model's error minus the Bayes error, or raise what it raised."""
        loss = self._loss(index)
        return self._estimate(loss._replace(floors=loss.floors - 1), 0.0)

    def difference(self, first: int, second: int) -> Estimate:
        """Return the first model's error minus the second's, with a p-value."""
        one, other = self._loss(first), self._loss(second)
        if other.regrets is None:
            method, regrets = one.method, one.regrets
        else:
            method = other.method
            regrets = (0 if one.regrets is None else one.regrets) - other.regrets
        gap = _Loss(method, one.floors - other.floors, one.known - other.known, regrets)
        estimate = self._estimate(gap, -np.inf)
        if estimate.low == estimate.high:
            # Exact values still carry rounding, which must not pass for a difference.
            rounding = 1e-11 * abs(self.error(first).value)
            value = estimate.value if abs(estimate.value) > rounding else 0.0
            return Estimate(value, value, value, self._confidence, "exact", value == 0)
        return replace(estimate, p_value=self._mean(gap).p_value())

    @cached_property
    def _floor(self) -> Floor:
        # Beyond this, its noise is small beside that of the models' regrets.
        enough = 32 * self._n_samples
        return find_floor(self._population, DEFAULT_TOL, self._floor_seed, enough)

    def _loss(self, index: int) -> _Loss:
        if index in self.failures:
            raise self.failures[index]
        return self._losses[index]

    def _mean(self, loss: _Loss) -> Mean:
        mean = Mean(loss.known)
        if loss.regrets is not None:
            stakes = self._population.stakes
            mean += Tally(len(stakes) * stakes.max()).add(loss.regrets).mean()
        return mean + self._floor.mean * loss.floors if loss.floors else mean

    def _estimate(self, loss: _Loss, least: float) -> Estimate:
        mean = self._mean(loss)
        is_floor_noise = loss.regrets is None and mean.standard_error
        method = self._floor.method if is_floor_noise else loss.method
        return mean.estimate(self._confidence, method, least)


def true_losses(
    problem: Any,
    models: Sequence[Any],
    *,
    asymptotic: bool,
    confidence: float = 0.95,
    random_state: Seed = 0,
    n_samples: int = DEFAULT_POINTS,
) -> TrueLosses:
    """Evaluate models as they are or, if ``asymptotic``, given endless data."""
    population = population_of(problem)
    confidence = check_share(confidence, "confidence", example=0.95)
    n_samples = check_n_samples(n_samples)
    stream = as_random_state(random_state)
    seed = int(
        random_state if isinstance(random_state, Integral) else stream.randint(2**31)
    )
    # The points must be independent of those that the same seed gives the Bayes error.
    evaluation = _Evaluation(population, n_samples, np.random.RandomState([seed, 1]))
    evaluation.run(models, asymptotic)
    return TrueLosses(
        evaluation.failures, evaluation.losses, population, confidence, seed, n_samples
    )


def check_n_samples(n_samples: Any) -> int:
    """Return a number of points that fits in memory."""
    if check_count(n_samples, "n_samples") > _MOST_POINTS:
        raise ValueError(
            f"n_samples must be at most {_MOST_POINTS:,}; got {n_samples:,}. For more, "
            "average the results of several values of random_state."
        )
    return int(n_samples)


class _Evaluation:
    """Sends each model down the best route, and keeps one's failure from the rest."""

    def __init__(
        self, population: Population, n_samples: int, rng: np.random.RandomState
    ) -> None:
        self._population, self._n_samples, self._rng = population, n_samples, rng
        # A stream of its own leaves the points the same whichever models are given.
        self._model_rng = np.random.RandomState(rng.randint(2**31))
        self.losses: dict[int, _Loss] = {}
        self.failures: dict[int, Exception] = {}

    def run(self, models: Sequence[Any], asymptotic: bool) -> None:
        summed, sampled = {}, {}
        for index, model in enumerate(models):
            try:
                route = self._route(model, asymptotic and not goes_with_either(model))
            except Exception as error:
                self.failures[index] = error
                continue
            if isinstance(route, _Loss):
                self.losses[index] = route
            elif self._atoms is None or route.is_noisy:
                sampled[index] = route
            else:
                summed[index] = route
        if summed and self._atoms is not None:
            for index, (regrets,) in self._regrets(summed, [self._atoms]).items():
                self.losses[index] = _Loss(SUMMED, 1, regrets.sum())
        if sampled:
            stream = SobolStream(self._population, self._rng)
            blocks = stream.advance(stream.steps_for(self._n_samples))
            for index, found in self._regrets(sampled, blocks).items():
                regrets = np.hstack([stream.by_replicate(each) for each in found])
                method = f"regret at {regrets.size:,} randomised Sobol points"
                self.losses[index] = _Loss(method, 1, 0.0, regrets)

    @cached_property
    def _atoms(self) -> Block | None:
        if (atoms := self._population.atoms) is None:
            return None
        possible = self._population.priors @ atoms.masses > 0
        if possible.sum() > max(self._n_samples, _ALWAYS_SUMMED):
            return None
        return Block(atoms.points[possible], atoms.masses[:, possible])

    def _route(self, model: Any, asymptotic: bool) -> _Loss | _Judge:
        population = self._population
        if asymptotic:
            limit = find_limit(model, population, self._model_rng)
            if isinstance(limit, Vote):
                return self._judge_vote(limit)
            if isinstance(limit, list):
                return _Judge(partial(self._decide_by_replicate, limit), is_noisy=True)
            return self._exact(limit) or _Judge(lambda b: limit.decide(b.points))
        check_classifier(model, population)
        if (
            type(model) is BayesClassifier
            and population_of(model.problem) is population
        ):
            return _Loss("exact: the Bayes rule", floors=1)
        return self._exact(linear_rule(model, population)) or _Judge(
            lambda block: predict_codes(model, population, block.points)
        )

    def _exact(self, rule: Rule | None) -> _Loss | None:
        error = None if rule is None else rule.exact_error(self._population)
        return None if error is None else _Loss(NORMAL, 0, error)

    def _judge_vote(self, vote: Vote) -> _Judge:
        priors = self._population.priors
        n_rows = self._n_samples if self._atoms is None else len(self._atoms.points)
        can_list = vote.can_list(len(priors), n_rows)

        def decide(block: Block) -> FloatArray:
            joint = priors[:, None] * block.masses
            posteriors = joint / np.maximum(joint.sum(axis=0), np.finfo(float).tiny)
            if can_list:
                return vote.chances(posteriors)
            return vote.hold(posteriors, self._model_rng)

        return _Judge(decide, is_noisy=not can_list)

    def _decide_by_replicate(
        self, rules: list[SampledRule], block: Block
    ) -> FloatArray:
        n_classes, n_features = len(block.masses), block.points.shape[1]
        points = block.points.reshape(n_classes, N_REPLICATES, -1, n_features)
        chances = [
            rule.chances(points[:, index].reshape(-1, n_features), n_classes)
            for index, rule in enumerate(rules)
        ]
        by_source = [each.reshape(n_classes, n_classes, -1) for each in chances]
        return np.stack(by_source, axis=2).reshape(n_classes, -1)

    def _regrets(
        self, judges: dict[int, _Judge], blocks: Iterable[Block]
    ) -> dict[int, list[FloatArray]]:
        """Return, for each model that does not fail, its regrets on each block."""
        found: dict[int, list[FloatArray]] = {index: [] for index in judges}
        for block in blocks:
            risks = self._population.stakes.T @ block.masses
            regrets = risks - risks.min(axis=0)
            # Rounding between tied predictions must not pass for evidence.
            regrets[regrets < 1e-13 * risks] = 0
            for index in list(found):
                try:
                    decided = judges[index].decide(block)
                except Exception as error:
                    self.failures[index] = error
                    del found[index]
                    continue
                if decided.ndim == 2:
                    found[index].append((decided * regrets).sum(axis=0))
                else:
                    found[index].append(regrets[decided, np.arange(len(decided))])
            if not found:
                break
        return found
