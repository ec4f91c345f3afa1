"""Small data sets and models that the report tests share."""

from collections import Counter

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def blobs(*counts, seed=0, shift=1.5):
    """Return rows of classes 0, 1, ... with these sizes, in random order."""
    rng = np.random.RandomState(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    X = rng.normal(size=(len(y), 4))
    X[np.arange(len(y)), y % 4] += shift
    return X, y


def line(n_rows=80, seed=0):
    """Return rows with a positive, noisy linear target."""
    rng = np.random.RandomState(seed)
    X = rng.normal(size=(n_rows, 3))
    return X, 20 + X @ [1.0, 2.0, 0.0] + rng.normal(size=n_rows)


def logistic(**params):
    return make_pipeline(StandardScaler(), LogisticRegression(**params))


class Counting(ClassifierMixin, BaseEstimator):
    """Counts, over all instances, the calls of each method."""

    calls = Counter()  # noqa: RUF012

    def fit(self, X, y):
        self.calls["fit"] += 1
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        self.calls["predict"] += 1
        return self.model_.predict(X)

    def predict_proba(self, X):
        self.calls["predict_proba"] += 1
        return self.model_.predict_proba(X)


class Raising(GaussianNB):
    """Raises ``error`` from the method named."""

    def __init__(self, method="fit", error=RuntimeError):
        super().__init__()
        self.method, self.error = method, error

    def _maybe_raise(self, method):
        if method == self.method:
            raise self.error(f"no {method} today")

    def fit(self, X, y):
        self._maybe_raise("fit")
        return super().fit(X, y)

    def predict(self, X):
        self._maybe_raise("predict")
        return super().predict(X)

    def predict_proba(self, X):
        self._maybe_raise("predict_proba")
        return super().predict_proba(X)
