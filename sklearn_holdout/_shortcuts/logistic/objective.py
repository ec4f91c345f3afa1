"""The loss that a logistic regression minimises."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..._data import FloatArray, IntArray
from .._columns import fit_scaling
from .._moments import centre
from ..base import SplitData


def count_outputs(data: SplitData) -> int:
    """Two classes have one score, that of the second; more have one each."""
    return 1 if data.n_classes == 2 else data.n_classes


def strength_of(model: Any) -> float:
    """Return the penalty's weight: ``1 / C``, or ``alpha`` from scikit-learn 1.10."""
    return float(model.alpha) if model.C == "deprecated" else 1 / float(model.C)


def uses_lbfgs(model: Any) -> bool:
    return model.solver in ("auto", "lbfgs")


def probabilities(scores: FloatArray) -> FloatArray:
    """Turn scores, with outputs along the first axis, into probabilities in place."""
    if len(scores) == 1:
        np.exp(np.negative(scores, out=scores), out=scores)
        scores += 1
        return np.reciprocal(scores, out=scores)
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores


@dataclass(frozen=True)
class DesignMatrix:
    """Train rows as a model sees them. An intercept is a last column of ones."""

    columns: FloatArray
    y: IntArray
    # A row for each output.
    targets: FloatArray
    # With the class weights.
    weights: FloatArray
    n_penalised: int
    shift: FloatArray
    scales: FloatArray

    @classmethod
    def of(cls, model: Any, data: SplitData, split: int | None) -> "DesignMatrix":
        """Gather a split's train rows, or with None all rows."""
        rows = np.arange(len(data.y)) if split is None else data.splits.train(split)
        X, y = data.X[rows], data.y[rows]
        if split is not None and (fills := data.fills):
            X[:, fills.columns] += fills.gaps[rows] * fills.changes[split]
        n_rows, width = X.shape
        centred, mean = centre(X)
        variance = np.einsum("ij,ij->j", centred, centred) / n_rows
        shift, scales = fit_scaling(replace(data, X=X), mean, variance)
        columns = np.ones((n_rows, width + model.fit_intercept))
        if not data.scaling.by_mean.all():
            centred = np.where(data.scaling.by_mean, centred, X - shift)
        np.divide(centred, scales, columns[:, :width])
        weights = np.ones(n_rows) if data.weights is None else data.weights[rows]
        if model.class_weight:
            weights = (n_rows / data.n_classes / np.bincount(y))[y]
        outputs = np.arange(data.n_classes)[-count_outputs(data) :]
        targets = (y == outputs[:, None]).astype(float)
        return cls(columns, y, targets, weights, width, shift, scales)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the coefficients."""
        return len(self.targets), self.columns.shape[1]

    def transform(self, X: FloatArray) -> FloatArray:
        """Return other rows as the model sees them."""
        columns = np.ones((len(X), self.shape[1]))
        columns[:, : self.n_penalised] = (X - self.shift) / self.scales
        return columns

    def penalty(self, model: Any) -> FloatArray:
        return (np.arange(self.shape[1]) < self.n_penalised) * strength_of(model)

    def loss_and_gradient(
        self, coefficients: FloatArray, penalty: FloatArray
    ) -> tuple[float, FloatArray]:
        """Return both for the weighted sum over rows."""
        scores = coefficients @ self.columns.T
        if len(scores) == 1:
            losses = np.maximum(scores, 0) - self.targets * scores
            losses += np.log1p(np.exp(-np.abs(scores)))
            residuals = expit(scores)
        else:
            scores -= scores.max(axis=0)
            residuals = np.exp(scores)
            totals = residuals.sum(axis=0)
            residuals /= totals
            losses = np.log(totals) - np.einsum("ij,ij->j", scores, self.targets)
        residuals -= self.targets
        residuals *= self.weights
        penalty_gradient = penalty * coefficients
        loss = (
            np.vdot(losses, self.weights) + np.vdot(penalty_gradient, coefficients) / 2
        )
        return float(loss), residuals @ self.columns + penalty_gradient

    def curvatures(self, coefficients: FloatArray) -> FloatArray:
        """Return each row's weighted Hessian with respect to its scores."""
        shares = probabilities(coefficients @ self.columns.T).T[:, :, None]
        spread = np.eye(self.shape[0]) - shares.mT
        return self.weights[:, None, None] * shares * spread

    def hessian(self, coefficients: FloatArray, penalty: FloatArray) -> FloatArray:
        n_outputs, width = self.shape
        curvatures = self.curvatures(coefficients)
        blocks = np.empty((n_outputs, width, n_outputs, width))
        for a, b in zip(*np.triu_indices(n_outputs), strict=True):
            block = (self.columns.T * curvatures[:, a, b]) @ self.columns
            blocks[a, :, b] = blocks[b, :, a] = block
        if n_outputs > 1 and self.n_penalised < width:
            # Raising all intercepts alike changes nothing, so pin their sum.
            blocks[:, -1, :, -1] += self.weights.sum() / n_outputs
        return blocks.reshape(n_outputs * width, -1) + np.diag(
            np.tile(penalty, n_outputs)
        )
