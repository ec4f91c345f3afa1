"""Drop the directions in which normal classes do not differ."""

import numpy as np

from .._data import FloatArray
from .densities.base import Density
from .densities.composite import Mixture
from .densities.normal import Normal, Segment
from .population import Population


def reduce_to_span(population: Population) -> Population:
    """Keep only the span of the means, if all parts are normal with one covariance.

    The result has the same Bayes error, and is the same however the problem was
    moved or rescaled.
    """
    classes = [density.components() for density in population.densities]
    parts = [part for own in classes for _, part in own]
    noises = [part.noise if isinstance(part, Segment) else part for part in parts]
    first = noises[0]
    if not isinstance(first, Normal) or not all(
        isinstance(noise, Normal) and np.array_equal(noise.factor, first.factor)
        for noise in noises
    ):
        return population
    anchors = np.concatenate([_anchors(part) for part in parts])
    rounding = 1e-15 * np.linalg.norm(abs(first.whitener) @ abs(anchors).max(axis=0))
    basis = _orthonormal_basis(first.whiten(anchors), max(rounding, 1e-12))

    def project(part: Density) -> Density:
        ends = first.whiten(_anchors(part)) @ basis.T
        return Segment(*ends) if len(ends) == 2 else Normal(ends[0], np.eye(len(basis)))

    densities = [
        Mixture([project(part) for _, part in own], [weight for weight, _ in own])
        if len(own) > 1
        else project(own[0][1])
        for own in classes
    ]
    return Population(
        population.classes, densities, population.priors, population.costs
    )


def _anchors(part: Density) -> FloatArray:
    if isinstance(part, Segment):
        return np.array([part.start, part.end])
    assert isinstance(part, Normal)
    return part.mean[None]


def _orthonormal_basis(vectors: FloatArray, tolerance: float) -> FloatArray:
    """Gram-Schmidt, whose result, unlike an SVD's, does not turn with rounding."""
    basis = np.empty((0, vectors.shape[1]))
    for vector in vectors:
        for _ in range(2):
            vector = vector - (basis @ vector) @ basis
        if (length := np.linalg.norm(vector)) > tolerance:
            basis = np.vstack([basis, vector / length])
    return basis if len(basis) else np.eye(1, vectors.shape[1])
