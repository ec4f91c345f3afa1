import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture

from sklearn_holdout import BayesBenchmarkScorer, BayesClassifier, BayesProblem
from sklearn_holdout._bayes.densities.composite import as_density
from sklearn_holdout.problems import Independent, Mixture

from .examples import Only, assert_counts_agree, normal

CLOUD = np.random.RandomState(0).normal(size=(40, 2)) @ [[1, 0.5], [0, 1]]


def table(*masses):
    return stats.rv_discrete(values=([-1, 0.5, 7], masses))


# Each makes a distribution from a class number, and says whether a route is exact.
KINDS = {
    "classic": (lambda k: stats.weibull_min(2, scale=1 + k), True),
    "no quantile formula": (lambda k: stats.exponnorm(1.5, k), True),
    "new normal": (lambda k: stats.Normal(mu=k, sigma=1 + k), True),
    "new transformed": (lambda k: 2 * stats.Uniform(a=0, b=1) + k, True),
    "new mixture": (
        lambda k: stats.Mixture([stats.Normal() + k, stats.Normal()]),
        True,
    ),
    "histogram": (lambda k: stats.rv_histogram(([1 + 3 * k, 2], [0, 1, 2])), True),
    "angle": (lambda k: stats.vonmises(2, loc=3 * k), True),
    "shifted counts": (lambda k: stats.poisson(2 + k, loc=0.5), True),
    "two-sided counts": (lambda k: stats.skellam(2 + k, 3), True),
    "endless counts": (lambda k: stats.zipf(1.5 + k), False),
    "table": (lambda k: table(0.2 + k / 2, 0.7 - k / 2, 0.1), True),
    "t": (lambda k: stats.multivariate_t([k, 0], [[1, 0.5], [0.5, 2]], df=9), False),
    "t of one column": (lambda k: stats.multivariate_t([k], df=9), True),
    "dirichlet": (lambda k: stats.dirichlet([1 + k, 2, 0.5]), False),
    "multinomial": (lambda k: stats.multinomial(6, [0.2 + k / 4, 0.8 - k / 4]), True),
    "urn": (lambda k: stats.multivariate_hypergeom([2 + 4 * k, 5, 3], 4), True),
    "polya": (lambda k: stats.dirichlet_multinomial([1 + k, 2, 3], 5), True),
    "direction": (lambda k: stats.vonmises_fisher([k, 1 - k], 2), False),
    "conjugate": (lambda k: stats.normal_inverse_gamma(k, a=9), False),
    "kernels": (lambda k: stats.gaussian_kde(CLOUD.T + k), False),
    "kernels of one column": (lambda k: stats.gaussian_kde(CLOUD[:, 0] + k), True),
    "own": (lambda k: Only(normal([k, 0]), "logpdf"), False),
    "own with a cdf": (lambda k: Only(stats.logistic(k), "logpdf", "cdf"), True),
    "own discrete": (lambda k: Only(stats.binom(3, 0.3 + k / 4), "logpmf"), True),
    "independent normals": (lambda k: Independent([stats.norm(k, 1 + k)] * 3), True),
    "mixed columns": (
        lambda k: Independent([stats.poisson(1 + k), normal([k, 0])]),
        False,
    ),
    "inflated": (lambda k: Mixture([stats.randint(0, 1), stats.poisson(3 + k)]), True),
    "nested": (
        lambda k: Mixture(
            [Independent([stats.expon(), Mixture([stats.norm(k)])]), normal([3, k])],
            [0.3, 0.7],
        ),
        False,
    ),
}
NO_MOMENTS = {
    "angle",
    "conjugate",
    "direction",
    "endless counts",
    "own",
    "own with a cdf",
}
if hasattr(stats, "Binomial"):
    KINDS["new discrete"] = (lambda k: stats.Binomial(n=200, p=0.3 + k / 20), True)


@pytest.mark.parametrize(("make", "is_exact"), KINDS.values(), ids=KINDS)
def test_every_kind_of_density_draws_what_it_describes(make, is_exact):
    problem = BayesProblem([make(0), make(1)], priors=[0.45, 0.55])
    estimate, best = problem.bayes_error(tol=3e-3), BayesClassifier(problem)
    assert estimate.method.startswith("exact") == is_exact
    assert_counts_agree(estimate, problem, best.predict, n_rows=20_000)
    assert (
        BayesBenchmarkScorer(problem)(best, *problem.sample(300, random_state=0)) == 0
    )


@pytest.mark.parametrize("name", sorted(KINDS.keys() - NO_MOMENTS))
def test_moments_are_those_of_the_draws(name):
    density = as_density(KINDS[name][0](1), name)
    moments = density.moments()
    rows = density.draw(40_000, np.random.RandomState(0))
    scale = rows.std(axis=0).max()
    assert rows.mean(axis=0) == pytest.approx(moments.mean, abs=0.03 * scale)
    assert np.atleast_2d(np.cov(rows.T)) == pytest.approx(
        moments.covariance, abs=0.06 * scale**2
    )


@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_a_gaussian_mixture_keeps_its_density(kind):
    model = GaussianMixture(3, covariance_type=kind, random_state=0).fit(CLOUD)
    assert Mixture([model]).logpdf(CLOUD) == pytest.approx(model.score_samples(CLOUD))


def test_composites_agree_with_scipy():
    t = stats.multivariate_t([1, 0], [[1, 0.5], [0.5, 2]], df=3)
    mixture = Mixture([t, normal([0, 1])], weights=[0.25, 0.75])
    joint = Independent([mixture, stats.poisson(2)])
    X = joint.rvs(size=20, random_state=0)
    pair = 0.25 * t.pdf(X[:, :2]) + 0.75 * normal([0, 1]).pdf(X[:, :2])
    assert joint.logpdf(X) == pytest.approx(
        np.log(pair * stats.poisson.pmf(X[:, 2], 2))
    )


def test_very_unequal_scales_are_not_singular():
    wide = [normal([0, k * 1e8], [1e-16, 1e16], allow_singular=True) for k in (0, 2)]
    assert BayesProblem(wide).bayes_error().value == pytest.approx(stats.norm.sf(1))


class Unnormalised:
    rvs = stats.norm(1).rvs

    def logpdf(self, x):
        return -((x - 1) ** 2) / 2


class UnnormalisedWithCdf(Unnormalised):
    cdf = stats.norm(1).cdf


class FarAndUnnormalised:
    rvs = stats.norm(3).rvs

    def logpdf(self, x):
        return -((x - 3) ** 2) / 2


class Ramp(stats.rv_continuous):
    def _pdf(self, x):
        return x


class Stairs(stats.rv_discrete):
    def _pmf(self, k):
        return k / 100


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (normal([0, 0]), r"densities\[0\] has 1 column\(s\), but densities\[1\] has 2"),
        (stats.poisson(2), "Column 0 is continuous in .* but discrete in"),
        (normal([0, 0], np.ones((2, 2)), allow_singular=True), "singular covariance"),
        (stats.norm(0, -1), "parameters that scipy does not allow"),
        (stats.norm([0, 1]), "problems.Independent"),
        (stats.gamma, r"Pass gamma\(a\)"),
        (stats.multivariate_normal, "with its parameters set"),
        (stats.Normal, "with its parameters set"),
        (stats.wishart(3, np.eye(2)), "one number or one row at a time"),
        (stats.vonmises(1, scale=2), "vonmises_line"),
        (GaussianMixture(), "not fitted"),
        (GaussianMixture, "with its parameters set"),
        (Unnormalised(), r"integrate to 1.*densities\[1\] is too high"),
        (FarAndUnnormalised(), "integrate to 1"),
        (UnnormalisedWithCdf(), "slope of its cdf; got one 2.507 times"),
        (Ramp(a=0, b=1), "total probability of 1; got 0.5"),
        (Stairs(a=0, b=5), "total probability of 1; got 0.15"),
        ("norm", "must be a distribution"),
    ],
)
def test_unusable_densities_are_refused(other, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BayesProblem([stats.norm(), other])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Mixture([stats.norm(), stats.poisson(1)]), r"discrete in parts\[1\]"),
        (lambda: Mixture([stats.norm()] * 2, [1, 1]), "weights must sum to 1"),
        (lambda: Mixture([]), "parts must be a list"),
        (lambda: Independent(stats.norm()), "columns must be a list"),
        (lambda: Independent([stats.norm()] * 2).logpdf([1, 2, 3]), "2 column"),
        (
            lambda: Mixture([stats.dirichlet([1, 1]), normal([0, 0])]),
            "share of a whole",
        ),
    ],
)
def test_unusable_composites_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_users_own_scipy_family_is_exact():
    problem = BayesProblem([Ramp(a=0, b=2**0.5), stats.uniform(0, 2**0.5)])
    assert problem.bayes_error().value == pytest.approx(0.375, abs=1e-10)


def test_a_t_distribution_with_a_huge_df_is_normal():
    rows = np.random.RandomState(0).normal(size=(5, 3))
    student = as_density(stats.multivariate_t(np.zeros(3), df=1e15), "t")
    assert student.log_density(rows) == pytest.approx(normal(np.zeros(3)).logpdf(rows))


@pytest.mark.parametrize(
    "build",
    [
        lambda: BayesProblem([stats.norm()] * 1_001),
        lambda: Mixture([stats.norm()] * 5_001),
        lambda: Independent([normal(np.zeros(100))] * 51),
    ],
)
def test_a_problem_too_large_to_solve_is_refused(build):
    with pytest.raises(ValueError, match=r"at most \d,000"):
        build()


def test_too_many_points_are_sampled_and_not_listed(monkeypatch):
    densities = [stats.randint(start, start + 20) for start in (0, 10, 20)]
    monkeypatch.setattr("sklearn_holdout._bayes.densities.atoms._MOST_MERGED", 100)
    error = BayesProblem(densities).bayes_error()
    assert not error.method.startswith("exact")
    assert error.value == pytest.approx(1 / 3, abs=1e-4)
