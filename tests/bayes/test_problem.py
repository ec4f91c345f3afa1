import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn.base import clone, is_classifier
from sklearn.model_selection import cross_val_score

from sklearn_holdout import BayesClassifier, BayesProblem, problems

from .examples import two_normals

PAIR = [stats.norm(), stats.norm(2)]


@pytest.mark.parametrize(
    "priors",
    [[0.2, 0.8], {"b": 0.8, "a": 0.2}, pd.Series({"b": 0.8, "a": 0.2})],
)
def test_everything_follows_the_sorted_labels(priors):
    problem = BayesProblem(
        {"b": PAIR[1], "a": PAIR[0]}, priors=priors, costs={("a", "b"): 3}
    )
    assert problem.classes.tolist() == ["a", "b"]
    assert problem.costs.tolist() == [[0, 3], [1, 0]]
    assert problem.posterior([[1.0]])[0] == pytest.approx([0.2, 0.8])
    assert problem.baseline_error == pytest.approx(0.6)
    assert problem.has_costs
    X, y = problem.sample(4000, random_state=0)
    assert (y == "b").mean() == pytest.approx(0.8, abs=0.03)
    assert X[y == "b"].mean() == pytest.approx(2, abs=0.1)


def test_a_seed_fixes_the_sample():
    first, again, other = (two_normals().sample(9, random_state=s) for s in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first[0], other[0])


@pytest.mark.parametrize(
    "hold",
    [
        np.ndarray.tolist,
        sparse.csr_array,
        pl.DataFrame,
        lambda X: pd.DataFrame(X, index=[5, 5, 1]).astype("Float64"),
    ],
)
def test_any_container_gives_the_same_posterior(hold):
    X, _ = two_normals().sample(3, random_state=0)
    assert two_normals().posterior(hold(X)) == pytest.approx(two_normals().posterior(X))


def test_the_posterior_survives_far_out_rows():
    assert BayesProblem(PAIR).posterior([-1e6, 1e6]).tolist() == [[1, 0], [0, 1]]


def test_a_problem_cannot_be_changed_from_outside():
    mean, costs = np.array([2.0, 0]), 1 - np.eye(2)
    pair = [stats.multivariate_normal([0, 0]), stats.multivariate_normal(mean)]
    problem = BayesProblem(pair, costs=costs)
    mean[:], costs[:], problem.priors[:], problem.costs[:] = 0, 0, 0, 0
    assert problem.bayes_error().value == pytest.approx(stats.norm.sf(1))


def test_a_pickle_holds_the_problem_and_not_its_caches():
    problem = problems.waveform()
    size = len(pickle.dumps(problem))
    expected = problem.bayes_error(tol=0.01)
    assert len(pickle.dumps(problem)) == size
    assert pickle.loads(pickle.dumps(problem)).bayes_error(tol=0.01) == expected


@pytest.mark.parametrize(
    ("densities", "options", "message"),
    [
        (PAIR, {"priors": [0.5, 0.6]}, "priors must sum to 1.*1.1"),
        (PAIR, {"priors": [1.5, -0.5]}, "none negative"),
        (PAIR, {"priors": [np.nan, 1]}, "priors must be 2 numbers"),
        (PAIR, {"priors": [1]}, "priors must be 2 numbers"),
        (PAIR, {"priors": {0: 0.5, 2: 0.5}}, "exactly the labels"),
        (PAIR, {"costs": [0, 1]}, "2 x 2 table"),
        (PAIR, {"costs": {(0, 2): 1}}, "keyed by"),
        (PAIR[:1], {}, "two or more"),
        (PAIR[0], {}, "two or more"),
        ({0: PAIR[0], "a": PAIR[1]}, {}, "all text or all numbers"),
    ],
)
def test_a_malformed_problem_is_refused(densities, options, message):
    with pytest.raises(ValueError, match=message):
        BayesProblem(densities, **options)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2]], "1 column"),
        ([[1], [np.nan]], "finite.*row 1"),
        ([["a"]], "only numbers"),
        ([[-1]], "impossible"),
    ],
)
def test_rows_that_are_not_the_problems_have_no_posterior(X, message):
    with pytest.raises(ValueError, match=message):
        BayesProblem([stats.expon(), stats.gamma(2)]).posterior(X)


@pytest.mark.parametrize("n_samples", [0, 2.5, 10**12])
def test_an_unusable_sample_size_is_refused(n_samples):
    with pytest.raises(ValueError, match="n_samples must be"):
        two_normals().sample(n_samples)


def test_the_bayes_classifier_moves_its_boundary_with_the_costs():
    best = BayesClassifier(BayesProblem(PAIR, costs={(1, 0): np.e**2}))
    assert best.predict([[-0.001], [0.001]]).tolist() == [0, 1]
    assert best.predict_proba([[1.0]])[0] == pytest.approx([0.5, 0.5])


def test_the_bayes_classifier_works_in_scikit_learn():
    problem = two_normals()
    X, y = problem.sample(5000, random_state=0)
    best = clone(BayesClassifier(problem))
    assert is_classifier(best)
    error = 1 - cross_val_score(best, X, y).mean()
    assert error == pytest.approx(problem.bayes_error().value, abs=0.02)
    with pytest.raises(ValueError, match="problem's labels"):
        best.fit(X, y == "yes")
    with pytest.raises(TypeError, match="must be a BayesProblem"):
        BayesClassifier(0.1).predict(X)


def test_densities_keep_their_labels_and_need_an_order():
    problem = BayesProblem(pd.Series(PAIR, index=["b", "a"]))
    assert BayesClassifier(problem).predict([[0], [2]]).tolist() == ["b", "a"]
    with pytest.raises(ValueError, match="densities must be a list"):
        BayesProblem(set(PAIR))
