"""Each class's covariance is factorised for each split."""

import numpy as np

from .._batches import Batch
from .._scores import ClassScores, train_priors
from .covariances import QuadraticFit, squared_lengths


def score(fit: QuadraticFit, batch: Batch, scores: ClassScores) -> None:
    classes, columns = fit.classes, fit.columns
    sizes, means, _ = classes.train(batch)
    log_priors = np.log(train_priors(fit.priors, sizes))
    variances, X = columns.squared_scales(batch), columns.centred[batch.tested]
    labels = classes.y[batch.rows]
    values, errors = np.empty((2, len(fit.scatters), *batch.tested.shape))
    for label, whole in enumerate(fit.scatters):
        is_member = labels == label
        used = is_member.any(axis=0)
        residuals = classes.residuals[batch.rows[:, used]] * is_member[:, used, None]
        size, mean = sizes[:, label], means[:, label, None]
        shift = mean - classes.means[label]
        scatter = batch.train_sum(whole, residuals.mT @ residuals)
        scatter -= shift.mT * (size[:, None, None] * shift)
        factorised = fit.factorise(label, scatter, size, variances)
        squared = squared_lengths(X - mean, factorised)
        constant = log_priors[:, label] - factorised.log_determinant / 2
        values[label] = constant[:, None] - squared / 2
        errors[label] = fit.errors(factorised, squared, 1.0)
    scores.put(batch.span, values, errors)
