"""The Bayes error in one dimension: find the boundaries, then integrate between."""

import numpy as np
from scipy.special import expit

from .._data import BoolArray, FloatArray
from .densities.base import Density
from .population import Population

# Quantiles that are close together in the bulk and reach far into the tails.
_TAILS = np.append(expit(-np.arange(4, 36, 0.5)), np.linspace(0.02, 0.5, 49))
_PIECES = np.arange(1, 16) / 16
_MOST_ROUNDS = 20
# Less probability than this may be the rounding of a distribution function.
_LEAST_MISSED = 1e-12
# Points times classes.
_MOST_LOSSES = 2**26


def one_column_error(population: Population) -> float | None:
    """Return the Bayes error, if every part has a distribution function."""
    parts = [density.components() for density in population.densities]
    if not all(part.has_cdf for own in parts for _, part in own):
        return None
    with np.errstate(all="ignore"):
        grid = np.concatenate([_grid_points(part) for own in parts for _, part in own])
        cuts = _find_boundaries(population, np.unique(grid))
        if cuts is None:
            return None
        probabilities = [
            sum(w * _probabilities(part, cuts) for w, part in own) for own in parts
        ]
    error = (population.excess_costs.T @ np.array(probabilities)).min(axis=0).sum()
    return population.oracle_cost + error if np.isfinite(error) else None


def _grid_points(part: Density) -> FloatArray:
    """Return quantiles, rounded so that parts which overlap share most of them."""
    x = np.unique(part.quantiles(_TAILS))
    x = x[np.isfinite(x)]
    steps = 2 ** np.floor(np.log2(np.minimum(np.diff(x)[:-1], np.diff(x)[1:])))
    x[1:-1] = np.round(x[1:-1] / steps) * steps
    return x


def _find_boundaries(population: Population, x: FloatArray) -> FloatArray | None:
    """Split the gaps between points until no misplaced boundary could matter."""

    def losses_at(points: FloatArray) -> FloatArray:
        logs = population.log_likelihoods(points[:, None])
        return population.excess_costs.T @ np.exp(np.minimum(logs, 700))

    most_points = _MOST_LOSSES // max(64, len(population.classes))
    if len(x) > most_points:
        return None
    losses = losses_at(x)
    gaps = np.arange(len(x) - 1)
    for _ in range(_MOST_ROUNDS):
        inner = (x[gaps, None] + np.diff(x)[gaps, None] * _PIECES).ravel()
        if len(x) + len(inner) > most_points:
            return None
        x, first = np.unique(np.append(x, inner), return_index=True)
        losses = np.hstack([losses, losses_at(inner)])[:, first]
        gaps = np.flatnonzero(
            _may_hide_a_boundary(x, losses, _unresolved_loss(population, x))
        )
        if not gaps.size:
            break
    changes = np.flatnonzero(np.diff(losses.argmin(axis=0)))
    return np.union1d(x[changes], x[np.append(changes + 1, len(x) // 2)])


def _unresolved_loss(population: Population, x: FloatArray) -> FloatArray:
    """Return the loss in each gap that the densities at its ends do not account for."""
    unseen = np.zeros(len(x) - 1)
    for excess_costs, density in zip(
        population.excess_costs, population.densities, strict=True
    ):
        for weight, part in density.components():
            if part.may_have_spikes:
                heights = np.exp(part.log_density(x[:, None]).clip(max=700))
                seen = np.diff(x) * (heights[:-1] + heights[1:]) / 2
                missed = abs(np.diff(part.cdf(x)) - seen)
                unseen += (
                    excess_costs.max() * weight * missed * (missed > _LEAST_MISSED)
                )
    return unseen


def _may_hide_a_boundary(
    x: FloatArray, losses: FloatArray, unseen: FloatArray
) -> BoolArray:
    widths = np.diff(x)
    best, second = np.partition(losses, 1, axis=0)[:2]
    lead = second - best
    changes = np.diff(losses.argmin(axis=0)) != 0
    # Two boundaries can share a gap where the lead dips to less than its own change.
    before, after = lead[:-2] - lead[1:-1], lead[2:] - lead[1:-1]
    dips = (np.minimum(before, after) >= 0) & (lead[1:-1] < np.maximum(before, after))
    suspect = changes | np.append(dips, False) | np.append(False, dips)
    spread = losses.max(axis=0) - best
    possible_loss = widths * np.where(
        changes, np.maximum(spread[:-1], spread[1:]), np.maximum(lead[:-1], lead[1:])
    )
    rough_error = widths @ np.minimum(best[:-1], best[1:])
    can_split = widths > np.spacing(np.minimum(abs(x[:-1]), abs(x[1:])))
    # A spike or step can do the same, if it is not small beside the lead.
    has_spike = unseen > widths * np.minimum(lead[:-1], lead[1:]) / 100
    return can_split & (has_spike | (suspect & (possible_loss > 1e-15 * rough_error)))


def _probabilities(part: Density, cuts: FloatArray) -> FloatArray:
    """Return the probability between cuts, from whichever tail is more accurate."""
    below = np.concatenate([[0], part.cdf(cuts), [1]])
    above = np.concatenate([[1], part.sf(cuts), [0]])
    return np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))
