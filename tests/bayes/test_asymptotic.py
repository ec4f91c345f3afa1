import numpy as np
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.covariance import OAS
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Linear
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Quadratic
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from sklearn_holdout import BayesProblem, problems
from sklearn_holdout._bayes.neighbour_vote import NeighbourVote
from sklearn_holdout._bayes.true_error import TrueErrors
from sklearn_holdout.problems import Independent

from .examples import Only, assert_counts_agree, normal, three_normals, two_normals

SKEWED = BayesProblem(
    [
        Independent([stats.gamma(2, scale=9), stats.poisson(1)]),
        Independent([stats.gamma(4, scale=7), stats.poisson(3)]),
    ],
    priors=[0.7, 0.3],
    costs={(1, 0): 2},
)
CAUCHY = BayesProblem([stats.cauchy(), stats.cauchy(2)])


@pytest.mark.parametrize("problem", [two_normals(), SKEWED])
@pytest.mark.parametrize(
    "model",
    [
        Linear(),
        Linear(priors=[0.1, 0.9]),
        Linear(solver="lsqr", priors=[0.1, 0.9]),
        Linear(solver="eigen", shrinkage=0.5),
        Linear(solver="lsqr", shrinkage="auto"),
        make_pipeline(MinMaxScaler(), Quadratic()),
        make_pipeline(StandardScaler(), Quadratic(reg_param=0.5)),
        GaussianNB(),
        GaussianNB(var_smoothing=0.3, priors=[0.4, 0.6]),
        NearestCentroid(),
        NearestCentroid(priors="empirical", shrink_threshold=0.1),
        make_pipeline(StandardScaler(), NearestCentroid()),
    ],
)
def test_the_limit_is_what_a_large_fit_gives(problem, model):
    limit = problem.asymptotic_error(model)
    # Far from the best rule, the error is more sensitive to the noise of a fit.
    n_rows = 1_000_000 if limit.value > problem.baseline_error * 0.75 else 100_000
    large = clone(model).fit(*problem.sample(n_rows, random_state=0))
    assert limit.value == pytest.approx(problem.error(large).value, abs=3e-3)


def test_the_right_model_reaches_the_bayes_error_exactly():
    problem = problems.fukunaga("I-Lambda")
    for model in (Quadratic(), GaussianNB(var_smoothing=0)):
        limit = problem.asymptotic_error(model)
        assert limit.low == limit.high == pytest.approx(0.018006300657038683, abs=1e-12)


@pytest.mark.parametrize("problem", [three_normals(), SKEWED])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_neighbours_tend_to_a_vote(problem, k):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k))
    limit = problem.asymptotic_error(model)
    model.fit(*problem.sample(30_000, random_state=0))
    assert_counts_agree(limit, problem, model.predict, n_rows=30_000, slack=0.003)


def test_one_neighbour_has_the_error_of_cover_and_hart():
    problem = BayesProblem([stats.bernoulli(0.2), stats.bernoulli(0.8)])
    limit = problem.asymptotic_error(KNeighborsClassifier(1))
    assert limit.low == limit.high == pytest.approx(2 * 0.2 * 0.8)


def test_votes_too_many_to_list_are_held():
    posteriors = np.array([[0.5], [0.3], [0.2]])
    held = NeighbourVote(4).sample(
        posteriors.repeat(20_000, axis=1), np.random.RandomState(0)
    )
    assert held.mean(axis=1) == pytest.approx(
        NeighbourVote(4).class_probabilities(posteriors)[:, 0], abs=0.01
    )
    limit = problems.led().asymptotic_error(KNeighborsClassifier(1001))
    assert limit.low < limit.high
    assert limit.value == pytest.approx(0.25997752, abs=2e-4)


def test_unknown_moments_are_sampled():
    pair = [normal([0, 0], [[1, 0.8], [0.8, 1]]), normal([1, 0], [1, 4])]
    truth = BayesProblem(pair).asymptotic_error(GaussianNB()).value
    hidden = BayesProblem([Only(each, "logpdf") for each in pair])
    limit = hidden.asymptotic_error(GaussianNB(), n_samples=2**13)
    assert 0 < abs(limit.value - truth) < limit.high - limit.low < 0.01


@pytest.mark.parametrize(
    ("problem", "model", "message"),
    [
        (SKEWED, LogisticRegression(), r"not known.*call problem\.error"),
        (SKEWED, NearestCentroid(metric="manhattan"), "metric='manhattan'"),
        (SKEWED, KNeighborsClassifier(weights="distance"), "weights='distance'"),
        (SKEWED, KNeighborsClassifier(metric="cosine"), "metric='cosine'"),
        (SKEWED, Linear("lsqr", covariance_estimator=OAS()), "covariance_estimator"),
        (SKEWED, make_pipeline(PCA(1), Linear()), "behind PCA"),
        (SKEWED, make_pipeline(MinMaxScaler(), NearestCentroid()), "behind MinMax"),
        (SKEWED, KNeighborsClassifier(0), "n_neighbors"),
        (CAUCHY, Linear(), "no finite mean"),
        (
            BayesProblem([Only(stats.cauchy(k), "logpdf") for k in (0, 2)]),
            GaussianNB(),
            "no finite mean",
        ),
    ],
)
def test_an_unknown_limit_is_refused(problem, model, message):
    with pytest.raises(ValueError, match=message):
        problem.asymptotic_error(model)


def test_counted_priors_change_the_centroids_distance_even_if_equal():
    problem = BayesProblem([normal(mean, [1, 100]) for mean in ([0, 0], [2, 5])])
    model = NearestCentroid(priors="empirical")
    large = clone(model).fit(*problem.sample(100_000, random_state=0))
    expected = problem.error(large).value
    assert problem.asymptotic_error(model).value == pytest.approx(expected, abs=1e-3)


def test_the_excess_of_fitting_on_sampled_moments_cancels(monkeypatch):
    monkeypatch.setattr("sklearn_holdout._bayes.asymptotic._ROWS_FOR_MOMENTS", 1000)
    pair = [normal(np.full(12, at)) for at in (0, 0.5)]
    hidden = BayesProblem([Only(each, "logpdf") for each in pair])
    # A fit on 2,000 rows a class is about 0.003 above the limit.
    excess = TrueErrors(hidden, [Quadratic()], asymptotic=True)._risks[0].regrets
    assert abs(excess.mean()) < 0.001
