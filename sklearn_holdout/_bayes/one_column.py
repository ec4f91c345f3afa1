"""The Bayes error in one dimension: find the boundaries, then integrate between."""

import numpy as np
from scipy.special import expit

from .._data import BoolArray, FloatArray
from .densities.base import UNDERFLOW, Density
from .population import Population

# Quantiles that are close together in the bulk and reach far into the tails.
_TAILS = np.append(expit(-np.arange(4, 36, 0.5)), np.linspace(0.02, 0.5, 49))
_PIECES = np.arange(1, 16) / 16
_MOST_ROUNDS = 20
# Less probability than this may be the rounding of a distribution function.
_LEAST_MISSED = 1e-12
# Points times classes.
_MOST_LOSSES, _BLOCK = 2**26, 2**20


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
        cuts = np.union1d(cuts, [-UNDERFLOW, UNDERFLOW])
        probabilities = [
            sum(w * _probabilities(part, cuts) for w, part in own) for own in parts
        ]
    risks = population.excess_risks(np.array(probabilities)).min(axis=0)
    # A boundary that is too near zero to be written down cannot have been found.
    is_resolved = risks[np.searchsorted(cuts, 0)] <= 1e-10 * risks.sum()
    return population.oracle_cost + risks.sum() if is_resolved else None


def _grid_points(part: Density) -> FloatArray:
    """Return quantiles, rounded so that parts which overlap share most of them."""
    x = np.unique(part.quantiles(_TAILS))
    x = x[np.isfinite(x)]
    steps = 2 ** np.floor(np.log2(np.minimum(np.diff(x)[:-1], np.diff(x)[1:])))
    x[1:-1] = np.round(x[1:-1] / steps) * steps
    return x


def _find_boundaries(population: Population, x: FloatArray) -> FloatArray | None:
    """Split the gaps between points until no misplaced boundary could matter."""
    most_points = _MOST_LOSSES // max(64, len(population.classes))
    if len(x) * len(_PIECES) > most_points:
        return None
    summary = _summarise(population, x)
    gaps = np.arange(len(x) - 1)
    for _ in range(_MOST_ROUNDS):
        inner = (x[gaps, None] + np.diff(x)[gaps, None] * _PIECES).ravel()
        if len(x) + len(inner) > most_points:
            return None
        x, first = np.unique(np.append(x, inner), return_index=True)
        summary = np.hstack([summary, _summarise(population, inner)])[:, first]
        unseen = _unresolved_loss(population, x)
        gaps = np.flatnonzero(_may_hide_a_boundary(x, summary, unseen))
        if not gaps.size:
            break
    changes = np.flatnonzero(np.diff(summary[0]))
    return np.union1d(x[changes], x[np.append(changes + 1, len(x) // 2)])


def _summarise(population: Population, x: FloatArray) -> FloatArray:
    """Return four rows: the best prediction, its loss, the next loss and the worst."""
    summaries = []
    for block in np.array_split(x, 1 + len(x) * len(population.classes) // _BLOCK):
        logs = population.log_likelihoods(block[:, None])
        losses = population.excess_risks(np.exp(np.minimum(logs, 700)))
        choice, best, worst = losses.argmin(0), losses.min(0), losses.max(0)
        losses[choice, np.arange(len(block))] = np.inf
        summaries.append([choice, best, losses.min(0), worst])
    return np.hstack(summaries)


def _unresolved_loss(population: Population, x: FloatArray) -> FloatArray:
    """Return the loss in each gap that the densities at its ends do not account for."""
    unseen = np.zeros(len(x) - 1)
    worst = population.excess_costs.max(axis=1)
    for cost, density in zip(worst, population.densities, strict=True):
        for weight, part in density.components():
            if part.may_have_spikes:
                heights = np.exp(part.log_density(x[:, None]).clip(max=700))
                seen = np.diff(x) * (heights[:-1] + heights[1:]) / 2
                missed = abs(np.diff(part.cdf(x)) - seen)
                unseen += cost * weight * missed * (missed > _LEAST_MISSED)
    return unseen


def _may_hide_a_boundary(
    x: FloatArray, summary: FloatArray, unseen: FloatArray
) -> BoolArray:
    widths = np.diff(x)
    choice, best, second, worst = summary
    lead, spread, changes = second - best, worst - best, np.diff(choice) != 0
    # Two boundaries can share a gap where the lead dips to less than its own change.
    before, after = lead[:-2] - lead[1:-1], lead[2:] - lead[1:-1]
    dips = (np.minimum(before, after) >= 0) & (lead[1:-1] < np.maximum(before, after))
    suspect = changes | np.append(dips, False) | np.append(False, dips)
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
