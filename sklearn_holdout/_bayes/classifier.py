"""The Bayes rule as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from .._data import FloatArray
from .population import population_of
from .problem import BayesProblem


class BayesClassifier(ClassifierMixin, BaseEstimator):
    """The best possible classifier for a known problem.

    It predicts the class of least expected cost. It learns nothing, so it works with
    or without a call to ``fit``.

    Parameters
    ----------
    problem : BayesProblem
        The densities, priors and costs to decide by.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The problem's labels.
    n_features_in_ : int
        The problem's number of columns.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> from sklearn_holdout import BayesClassifier, BayesProblem
    >>> problem = BayesProblem({"low": norm(0), "high": norm(2)})
    >>> BayesClassifier(problem).predict([[0.9], [1.1]]).tolist()
    ['low', 'high']
    """

    def __init__(self, problem: BayesProblem) -> None:
        self.problem = problem

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.sparse = True
        return tags

    @property
    def classes_(self) -> np.ndarray:
        return population_of(self.problem).classes

    @property
    def n_features_in_(self) -> int:
        return population_of(self.problem).n_features

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Check that the columns and labels are the problem's, and return self."""
        population = population_of(self.problem)
        population.encode(y, "y", len(population.check_rows(X)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the best label for each row; the priors decide impossible rows."""
        population = population_of(self.problem)
        return population.classes[population.decide(population.check_rows(X))]

    def predict_proba(self, X: Any) -> FloatArray:
        """Return the true posterior, of shape (n_samples, n_classes)."""
        population_of(self.problem)
        return self.problem.posterior(X)
