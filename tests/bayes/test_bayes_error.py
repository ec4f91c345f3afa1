import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from sklearn_holdout import BayesClassifier, BayesProblem
from sklearn_holdout.problems import Independent, Mixture

from .examples import Only, assert_counts_agree, normal, three_normals

seeds = st.integers(0, 10_000)


def exact(densities, **options):
    estimate = BayesProblem(densities, **options).bayes_error()
    assert estimate.method.startswith("exact")
    assert estimate.low == estimate.value == estimate.high
    return estimate.value


def random_normal(rng, size):
    factor = rng.normal(size=(size, size)) + 2 * np.eye(size)
    return rng.normal(size=size), factor @ factor.T + 0.1 * np.eye(size)


@pytest.mark.parametrize(
    ("densities", "options", "truth"),
    [
        (
            [stats.norm(), stats.norm(1.5, 2)],
            {"priors": [0.8, 0.2]},
            0.13643613767415722,
        ),
        (
            [stats.norm(), stats.norm(2)],
            {"priors": [0.9, 0.1], "costs": [[0, 1], [5, 0]]},
            0.2080964719576775,
        ),
        ([stats.cauchy(), stats.cauchy(2)], {}, 0.25),
        ([stats.uniform(0, 2), stats.uniform(1.5, 1)], {}, 0.125),
        ([stats.uniform(0, 1), stats.uniform(5, 1)], {}, 0),
        ([stats.expon(), stats.expon(scale=2)], {}, 0.375),
        ([stats.laplace(), stats.laplace()], {}, 0.5),
        ([stats.norm(i) for i in range(30)], {}, 58 / 30 * stats.norm.sf(0.5)),
        ([stats.beta(0.5, 1), stats.uniform()], {}, 0.375),
        ([stats.uniform(), stats.uniform(0.3, 1e-9)], {}, 5e-10),
        ([stats.bernoulli(0.2), stats.bernoulli(0.7)], {}, 0.25),
        ([stats.randint(0, 80_000), stats.randint(20_000, 100_000)], {}, 0.375),
        ([stats.norm(), stats.t(3)], {"priors": [1, 0]}, 0),
        ([stats.norm(), stats.norm(2)], {"costs": [[1, 0], [0, 1]]}, stats.norm.sf(1)),
        ([stats.norm(), stats.norm(2)], {"costs": [[1, 2], [3, 4]]}, 2),
    ],
)
def test_known_values_are_exact(densities, options, truth):
    assert exact(densities, **options) == pytest.approx(truth, abs=1e-12)


def test_three_normals_match_the_reference():
    value = three_normals().bayes_error().value
    assert value == pytest.approx(0.22200977658135101, abs=1e-4)


def test_nearly_equal_covariances_give_nearly_the_linear_answer():
    pair = [normal(np.zeros(8)), normal([2.56] + [0] * 7, (1 + 1e-9) * np.eye(8))]
    assert exact(pair) == pytest.approx(0.1002726, abs=5e-8)


def test_a_tiny_error_keeps_its_relative_accuracy():
    pair = [normal(np.zeros(300)), normal(np.zeros(300), 4)]
    assert exact(pair) == pytest.approx(2.753827e-17, rel=1e-6, abs=0)


@pytest.mark.parametrize("stretch", [0, 1e-16, 1e-15, 1e-12])
def test_classes_that_hardly_differ_cannot_be_told_apart(stretch):
    covariance = np.array([[2, 1], [1, 3]])
    pair = [normal([1, 2], covariance), normal([1, 2], covariance * (1 + stretch))]
    assert exact(pair) == pytest.approx(0.5, abs=1e-11)


@given(st.floats(-5, 5), st.floats(-3, 3), st.floats(0.01, 0.99), st.floats(0.1, 10))
def test_the_routes_for_normals_and_for_one_column_agree(mean, log_scale, prior, cost):
    pair = [stats.norm(), stats.norm(mean, np.exp(log_scale))]
    options = {"priors": [prior, 1 - prior], "costs": {(1, 0): cost}}
    hidden = [Mixture([each, each]) for each in pair]
    assert exact(pair, **options) == pytest.approx(exact(hidden, **options), abs=1e-11)


@pytest.mark.parametrize("depth", [1e-2, 1e-4, 1e-6, 1e-8])
def test_a_narrow_region_between_two_boundaries_is_found(depth):
    # The narrow class is the likelier one only in a sliver around 4 / 3.
    odds = 0.5 * np.exp(-2 / 3) * (1 + depth)
    pair, priors = [stats.norm(), stats.norm(1, 0.5)], np.array([1, odds]) / (1 + odds)
    hidden = [Only(each, "logpdf", "cdf") for each in pair]
    expected = exact(pair, priors=priors)
    assert exact(hidden, priors=priors) == pytest.approx(expected, abs=1e-12)


def test_one_column_agrees_with_quadrature():
    densities = [stats.gamma(3), stats.lognorm(0.5, scale=3), stats.logistic(5)]
    costs = np.array([[0, 1, 4], [2, 0, 1], [3, 1, -1]])
    x = np.linspace(-40, 60, 1_000_001)
    risks = costs.T @ np.array([each.pdf(x) / 3 for each in densities])
    expected = integrate.trapezoid(risks.min(axis=0), x)
    assert exact(densities, costs=costs) == pytest.approx(expected, abs=1e-8)


@given(seeds, st.integers(2, 6))
def test_mixing_the_columns_of_two_normals_changes_nothing(seed, size):
    rng = np.random.RandomState(seed)
    pair = [random_normal(rng, size) for _ in range(2)]
    mix, shift = stats.ortho_group.rvs(size, random_state=rng) * 1e3, 1e6
    moved = [normal(mix @ mean + shift, mix @ cov @ mix.T) for mean, cov in pair]
    expected = exact([normal(*each) for each in pair])
    assert exact(moved) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(("shift", "scale"), [(1e6, 1), (0, 1e-9), (-3e9, 1e9)])
@pytest.mark.parametrize(
    "build",
    [
        lambda at, s: [stats.gamma(2, at, s), stats.t(3, at + 2 * s, s)],
        lambda at, s: [normal(at + s * row, s**2) for row in np.eye(3, 5)],
        lambda at, s: [
            Independent([stats.expon(at, s * k), stats.norm(k)]) for k in (1, 2)
        ],
    ],
)
def test_moving_or_rescaling_changes_nothing(build, shift, scale):
    before, after = (
        BayesProblem(build(*place)).bayes_error(tol=1e-3).value
        for place in ((0, 1), (shift, scale))
    )
    assert after == pytest.approx(before, abs=1e-9)


def test_rescaling_the_costs_only_rescales_the_answer():
    costs = np.array([[0, 1, 2], [3, 0, 1], [1, 1, 0]])
    small, large = (three_normals(costs=costs * k).bayes_error() for k in (1, 1e6))
    assert large.value == pytest.approx(1e6 * small.value)
    assert large.method == small.method


def test_discrete_columns_agree_with_a_plain_sum():
    columns = [
        [stats.poisson(1), stats.binom(3, 0.2)],
        [stats.geom(0.6), stats.randint(2, 6)],
    ]
    x, z = np.array(list(itertools.product(range(60), range(6)))).T
    masses = np.array([a.pmf(x) * b.pmf(z) for a, b in columns])
    expected = masses.min(axis=0).sum() / 2
    assert exact(map(Independent, columns)) == pytest.approx(expected, abs=1e-12)


def test_collinear_means_reduce_to_one_column():
    densities = [normal(np.full(9, k)) for k in range(3)]
    assert exact(densities) == pytest.approx(4 / 3 * stats.norm.sf(1.5), abs=1e-12)


def test_integration_with_costs_agrees_with_counting():
    problem = three_normals(costs=[[0, 1, 2], [8, -1, 1], [1, 1, 0.5]])
    predict = BayesClassifier(problem).predict
    assert_counts_agree(problem.bayes_error(), problem, predict)


@pytest.mark.parametrize("gap", [1, 9])
def test_intervals_hold_the_truth_even_where_errors_are_rare(gap):
    problem = BayesProblem(
        [Independent([stats.norm(k), stats.uniform()]) for k in (0, gap)]
    )
    found = [problem.bayes_error(tol=1e-2, random_state=seed) for seed in range(30)]
    assert sum(e.low <= stats.norm.sf(gap / 2) <= e.high for e in found) >= 26


def test_a_hopeless_tolerance_is_refused():
    with pytest.raises(ValueError, match=r"tol=1e-12 would take over.*Use tol="):
        three_normals().bayes_error(tol=1e-12)


def test_a_seed_fixes_the_answer_and_a_stream_moves_on():
    assert three_normals().bayes_error(tol=0.01) == three_normals().bayes_error(
        tol=0.01
    )
    problem, rng = three_normals(), np.random.default_rng(0)
    first, second = (problem.bayes_error(tol=0.01, random_state=rng) for _ in range(2))
    assert first.value != second.value


@pytest.mark.parametrize("shift", [0.1, -0.7, 1e6 + 0.3])
@pytest.mark.parametrize(
    "build",
    [
        lambda at: [stats.poisson(3, at), stats.poisson(mu=6, loc=at)],
        lambda at: [stats.binom(9, 0.3, at), stats.binom(9, 0.3, at + 1)],
        lambda at: [
            stats.rv_discrete(values=([0, 0.1, 0.2], [0.2, 0.3, 0.5]))(at + step)
            for step in (0, 0.1)
        ],
    ],
)
def test_moving_a_discrete_problem_by_a_fraction_changes_nothing(build, shift):
    assert exact(build(shift)) == pytest.approx(exact(build(0)), abs=1e-12)
    before, after = (BayesProblem(build(at)) for at in (0, shift))
    X, _ = before.sample(200, random_state=0)
    assert after.posterior(X + shift) == pytest.approx(before.posterior(X))


def test_every_bin_of_a_fine_histogram_counts():
    masses = np.random.RandomState(0).dirichlet(np.full(3000, 5), size=2)
    edges = np.linspace(0, 1, 3001)
    pair = [stats.rv_histogram((each, edges), density=False) for each in masses]
    assert exact(pair) == pytest.approx(masses.min(axis=0).sum() / 2, abs=1e-10)


def test_a_spike_between_quantiles_is_found_by_the_cdf():
    bulk, spike = stats.norm(2), stats.norm(-0.3, 1e-7)
    mixture = Mixture([bulk, spike], [0.999, 0.001])
    hidden = Only(mixture, "logpdf")
    hidden.cdf = lambda x: 0.999 * bulk.cdf(x) + 0.001 * spike.cdf(x)
    expected = exact([stats.norm(), mixture])
    assert exact([stats.norm(), hidden]) == pytest.approx(expected, abs=1e-10)


def test_rows_that_round_to_a_pole_are_still_told_apart():
    pair = [Independent([stats.beta(1, b), stats.norm()]) for b in (0.1, 0.2)]
    assert BayesProblem(pair).bayes_error().value == pytest.approx(0.375, abs=1e-4)


@pytest.mark.parametrize(
    "pair",
    [
        [stats.randint(0, 80_000), stats.randint(20_000, 100_000)],
        [stats.poisson(3), stats.poisson(6)],
        [stats.dlaplace(0.5), stats.skellam(6, 2)],
    ],
)
def test_users_own_discrete_distributions_are_summed(pair):
    hidden = [Only(each, "logpmf") for each in pair]
    hidden[0].logpdf = hidden[0].logpmf
    assert exact(hidden) == pytest.approx(exact(pair), abs=1e-10)


@pytest.mark.parametrize(
    "densities",
    [
        [Independent([stats.bernoulli(p)] * 40) for p in (0.4, 0.6)],
        [normal(mean) for mean in np.random.RandomState(0).normal(size=(30, 3))],
    ],
)
def test_too_much_work_is_refused_with_a_tolerance_that_does(densities, monkeypatch):
    monkeypatch.setattr("sklearn_holdout._bayes.bayes_error._MOST_WORK", 2**25)
    problem = BayesProblem(densities)
    with pytest.raises(ValueError, match="would take over") as refusal:
        problem.bayes_error()
    tol = float(re.findall(r"Use tol=(\S+)", str(refusal.value))[0])
    assert problem.bayes_error(tol=tol).high < 1


def test_many_classes_with_unequal_priors_agree_with_a_plain_sum():
    rng = np.random.RandomState(0)
    priors, chances = rng.dirichlet(np.ones(120)), rng.uniform(size=120)
    joint = priors[:, None] * stats.binom.pmf(range(10), 9, chances[:, None])
    error = exact([stats.binom(9, p) for p in chances], priors=priors)
    assert error == pytest.approx(1 - joint.max(axis=0).sum(), abs=1e-12)


@pytest.mark.parametrize(
    "build",
    [
        stats.gamma,
        lambda a: Independent([stats.gamma(a)] * 2),
        lambda a: Independent([stats.gamma(a, scale=1000), stats.norm()]),
        lambda a: stats.dirichlet([a, 1]),
    ],
)
def test_an_overlap_that_underflows_is_refused(build):
    with pytest.raises(ValueError, match=r"below 1e-300.*loggamma"):
        BayesProblem([build(0.001), build(0.002)]).bayes_error()


@pytest.mark.parametrize(
    "build",
    [
        lambda a: Independent([stats.loggamma(a / 10)] * 2),
        lambda a: Independent([stats.gamma(a)] * 2),
        lambda a: stats.dirichlet([a] * 3),
    ],
)
def test_tiny_shapes_have_the_error_of_two_exponential_columns(build):
    cut = 2 * np.log(2)
    truth = (stats.gamma.cdf(cut, 2) + stats.gamma.sf(2 * cut, 2)) / 2
    error = BayesProblem([build(0.01), build(0.02)]).bayes_error()
    assert error.value == pytest.approx(truth, abs=3e-4)
