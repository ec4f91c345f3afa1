"""Learners that fit in microseconds, so that a study can afford many thousand fits.

Each sees one block of the columns. Blocks that are alike give equally good models.
"""

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.tree import DecisionTreeClassifier


class _OnBlock(BaseEstimator):
    def __init__(self, block=0, width=5):
        self.block = block
        self.width = width

    def __sklearn_clone__(self):
        return type(self)(self.block, self.width)

    def _columns(self, X):
        return X[:, self.block * self.width : (self.block + 1) * self.width]

    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self._learn(self._columns(X), self._encode(y), weights / weights.mean())
        self.is_fitted_ = True
        return self


class _Classifier(ClassifierMixin, _OnBlock):
    def _encode(self, y):
        self.classes_ = np.flatnonzero(np.bincount(y))
        return (y[:, None] == self.classes_).astype(float)

    def predict(self, X):
        return self.classes_[self._respond(self._columns(X)).argmax(axis=1)]

    def predict_proba(self, X):
        return self._respond(self._columns(X))


class _Regressor(RegressorMixin, _OnBlock):
    def _encode(self, y):
        return y[:, None]

    def predict(self, X):
        return self._respond(self._columns(X))[:, 0]


class _Stump:
    """The one cut that best separates the targets' means: an unstable learner."""

    def _learn(self, X, targets, weights):
        order = X.argsort(axis=0)
        mean = weights @ targets / weights.sum()
        centred = weights[:, None] * (targets - mean)
        sums, left = centred[order[:-1]].cumsum(0), weights[order[:-1]].cumsum(0)
        right = weights.sum() - left
        gains = np.einsum("ijk,ijk->ij", sums, sums) / (left * right)
        at = row, self._column = np.unravel_index(gains.argmax(), gains.shape)
        self._cut = X[order[row : row + 2, self._column], self._column].mean()
        self._leaves = mean + np.outer([1 / left[at], -1 / right[at]], sums[at])

    def _respond(self, X):
        return self._leaves[(X[:, self._column] > self._cut).astype(int)]


class Stump(_Stump, _Classifier):
    pass


class RegressionStump(_Stump, _Regressor):
    pass


class Centroids(_Classifier):
    """The nearest class mean, allowing for the priors: a stable learner."""

    def _learn(self, X, targets, weights):
        totals = weights @ targets
        self._means = (X.T * weights) @ targets / totals
        self._offsets = np.log(totals) - (self._means**2).sum(axis=0) / 2

    def predict(self, X):
        scores = self._columns(X) @ self._means + self._offsets
        return self.classes_[scores.argmax(axis=1)]

    def _respond(self, X):
        return softmax(X @ self._means + self._offsets, axis=1)


class Tree(_Classifier):
    """A tree grown to purity: the least stable learner."""

    def _learn(self, X, targets, weights):
        self._tree = DecisionTreeClassifier(random_state=0)
        self._tree.fit(X.astype("f4"), targets.argmax(axis=1), check_input=False)

    def _respond(self, X):
        return self._tree.predict_proba(X.astype("f4"), check_input=False)


class LeastSquares(_Regressor):
    def _learn(self, X, targets, weights):
        X = np.column_stack([X, np.ones(len(X))])
        weighted = X.T * weights
        self._slopes = np.linalg.solve(weighted @ X, weighted @ targets)

    def _respond(self, X):
        return X @ self._slopes[:-1] + self._slopes[-1]
