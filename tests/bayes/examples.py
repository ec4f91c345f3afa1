"""Problems and distributions that several test files use."""

import numpy as np
from scipy import stats

from sklearn_holdout import BayesProblem

normal = stats.multivariate_normal


def three_normals(**options):
    return BayesProblem(
        [
            normal([0, 0]),
            normal([2, 0], [[2, 0.8], [0.8, 1]]),
            normal([1, 2], [[0.5, -0.3], [-0.3, 1.5]]),
        ],
        priors=[0.5, 0.3, 0.2],
        **options,
    )


def two_normals(**options):
    return BayesProblem(
        {"no": normal([0, 0], [[1, 0.5], [0.5, 2]]), "yes": normal([1.5, 3], [3, 9])},
        priors=[0.7, 0.3],
        **options,
    )


class Only:
    """A distribution that shows only some of its methods."""

    def __init__(self, distribution, *methods):
        for name in ("rvs", *methods):
            setattr(self, name, getattr(distribution, name))


def assert_counts_agree(estimate, problem, predict, n_rows=100_000, slack=0.0):
    """Compare with the mean cost of predictions on independent rows."""
    X, y = problem.sample(n_rows, random_state=1)
    codes = [np.searchsorted(problem.classes, labels) for labels in (y, predict(X))]
    costs = problem.costs[tuple(codes)]
    allowed = 4 * stats.sem(costs) + (estimate.high - estimate.low) + slack
    assert abs(costs.mean() - estimate.value) <= allowed
