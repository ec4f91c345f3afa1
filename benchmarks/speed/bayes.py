"""Bayes errors: exact, integrated, and estimated from data."""

import time
from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from sklearn_holdout import (
    BayesClassifier,
    BayesProblem,
    estimate_bayes_error,
    problems,
)
from sklearn_holdout.problems import Independent, Mixture

from ..harness import NEVER_SLOWER, Case, Race

normal = stats.multivariate_normal
COUNTED_ROWS = 100_000
# As in bayes_error, a result is right to 1e-4 when that is 3.2 standard errors.
STANDARD_ERROR = 1e-4 / 3.2


def from_densities(*densities):
    """A problem remembers its Bayes error, so each call builds a new one."""
    return partial(BayesProblem, densities)


def exact_problems():
    """Yield a name, a builder, and a true value from another route."""
    yield "2 normals, 8 columns", partial(problems.fukunaga, "I-Lambda"), 0.018006300657
    cut = 100 * np.log(1.5) * 3
    truth = (stats.chi2.sf(cut, 100) + stats.chi2.cdf(cut / 1.5, 100)) / 2
    pair = normal(np.zeros(100)), normal(np.zeros(100), 1.5)
    yield "2 normals, 100 columns", from_densities(*pair), truth
    yield "2 Cauchy classes", from_densities(stats.cauchy(), stats.cauchy(2)), 0.25
    classes = [stats.t(3, at) for at in range(5)]
    yield "5 Student classes", from_densities(*classes), 1.6 * stats.t.sf(0.5, 3)
    yield "led", problems.led, 0.25997752
    pair = stats.randint(0, 80_000), stats.randint(20_000, 100_000)
    yield "100,000 values", from_densities(*pair), 0.375
    pair = [Independent([stats.bernoulli(p)] * 16) for p in (0.3, 0.6)]
    truth = stats.binom.pmf(range(17), 16, [[0.3], [0.6]]).min(axis=0).sum() / 2
    yield "16 binary columns", from_densities(*pair), truth


def integrated_problems():
    yield from (
        (build.__name__, build)
        for build in (problems.threenorm, problems.waveform, problems.ripley)
    )
    classes = [normal(row, 1 + row / 2) for row in 2 * np.eye(3, 10)]
    yield "3 normals, 10 columns", from_densities(*classes)
    classes = [stats.multivariate_t(row, df=4) for row in 2 * np.eye(3, 5)]
    yield "3 Student classes, 5 columns", from_densities(*classes)
    classes = [
        Independent(
            [stats.gamma(k), stats.poisson(k), Mixture([stats.norm(), stats.norm(k)])]
        )
        for k in (1, 3)
    ]
    yield "3 mixed columns", from_densities(*classes)
    pair = normal([0, 0]), normal([2, 0], 2)
    hidden = [SimpleNamespace(rvs=each.rvs, logpdf=each.logpdf) for each in pair]
    yield "only rvs and logpdf", from_densities(*hidden)


def against_a_budget(build, truth):
    def check(error, _):
        assert abs(error.value - truth) < 1e-10

    return Race(lambda: build().bayes_error(), partial(time.sleep, 0.05), check)


def against_counting(build):
    problem = build()

    def count():
        X, y = problem.sample(COUNTED_ROWS, random_state=0)
        return np.mean(BayesClassifier(problem).predict(X) != y)

    variance = count() * (1 - count())

    def check(error, counted):
        assert error.high - error.low < 2e-4
        assert abs(error.value - counted) < 4 * np.sqrt(variance / COUNTED_ROWS)

    scale = variance / STANDARD_ERROR**2 / COUNTED_ROWS
    return Race(lambda: build().bayes_error(), count, check, peer_scale=scale)


def estimate_against_a_budget():
    X, y = problems.threenorm().sample(2_000, random_state=0)

    def check(bound, _):
        assert abs(bound.value - 0.1046) < 0.02

    return Race(partial(estimate_bayes_error, X, y), partial(time.sleep, 3), check)


def estimate_against_a_forest():
    X, y = problems.threenorm().sample(2_000, random_state=0)

    def check(bound, accuracies):
        assert bound.value < 1 - accuracies.mean()

    forest = RandomForestClassifier(random_state=0)
    return Race(
        partial(estimate_bayes_error, X, y),
        partial(cross_val_score, forest, X, y),
        check,
    )


def estimate_against_a_tenth(n_rows):
    """A ratio of 1 is linear growth."""
    X, y = problems.threenorm().sample(n_rows, random_state=0)

    def check(bound, rough):
        assert abs(bound.value - rough.value) < rough.high - rough.low

    return Race(
        partial(estimate_bayes_error, X, y),
        partial(estimate_bayes_error, X[::10], y[::10]),
        check,
        peer_scale=10,
    )


def cases():
    for name, build, truth in exact_problems():
        race = partial(against_a_budget, build, truth)
        yield Case(f"bayes_error, {name}, vs 50 ms", NEVER_SLOWER, race)
    for name, build in integrated_problems():
        race = partial(against_counting, build)
        yield Case(f"bayes_error, {name}, vs counting", 10, race)
    name = "estimate_bayes_error, 2,000 x 20"
    yield Case(f"{name}, vs 3 s", NEVER_SLOWER, estimate_against_a_budget)
    yield Case(f"{name}, vs 5-fold forest", NEVER_SLOWER, estimate_against_a_forest)
    for n_rows in (20_000, 200_000):
        name = f"estimate_bayes_error, {n_rows:,} x 20, vs 10 x a tenth of it"
        yield Case(name, 0.8, partial(estimate_against_a_tenth, n_rows))
