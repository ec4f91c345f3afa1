"""What a plot of a problem shows, as arrays."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._data import FloatArray
from .._render.densities import Axis, draw_line, draw_plane
from .densities.base import CONTINUOUS, DISCRETE
from .fitted_models import check_classifier, predict_codes
from .population import Population

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWS_PER_CLASS = 4000
_GRID_POINTS = {1: 2000, 2: 300}
# Each class's contours enclose these shares of its rows.
_ENCLOSED = np.array([0.9, 0.5])


def plot_problem(population: Population, classifier: Any, ax: "Axes | None") -> "Axes":
    """Evaluate the densities and the rules on a grid, and draw them."""
    kinds = population.densities[0].kinds
    if len(kinds) > 2 or not set(kinds) <= {CONTINUOUS, DISCRETE}:
        raise ValueError(
            "plot needs a problem of one or two columns that vary freely; this one has "
            f"{len(kinds)}. Plot some columns of problem.sample(...) instead."
        )
    rng = np.random.RandomState(0)
    draws = [density.draw(_DRAWS_PER_CLASS, rng) for density in population.densities]
    names = ["column 0", "column 1"]
    if classifier is not None:
        check_classifier(classifier, population)
        names = getattr(classifier, "feature_names_in_", names)
    axes = [
        _axis(names[i], np.array(draws)[:, :, i], kind, _GRID_POINTS[len(kinds)])
        for i, kind in enumerate(kinds)
    ]
    mesh = np.meshgrid(*(axis.values for axis in axes))
    points = np.column_stack([each.ravel() for each in mesh])
    logs = population.log_likelihoods(points)
    is_possible = population.posteriors(logs).any(axis=0)
    rules = {"Bayes rule": np.where(is_possible, population.decide(points), -1)}
    if classifier is not None:
        rules["classifier"] = predict_codes(classifier, population, points)
    if len(axes) == 1:
        heights = population.priors[:, None] * np.exp(np.minimum(logs, 700))
        return draw_line(ax, axes[0], population.classes, heights, rules)
    levels = [
        np.quantile(density.log_density(rows), 1 - _ENCLOSED, method="lower")
        for density, rows in zip(population.densities, draws, strict=True)
    ]
    return draw_plane(ax, axes, population.classes, logs, np.array(levels), rules)


def _axis(name: str, draws: FloatArray, kind: str, n_points: int) -> Axis:
    """Span the bulk of every class; ``draws`` has a row for each."""
    first, lower, upper, last = np.quantile(draws, [0.002, 0.1, 0.9, 0.998], axis=1)
    # Heavy tails are cut short, or the bulk would shrink to a spike.
    low = np.maximum(first, 2 * lower - upper).min()
    high = np.minimum(last, 2 * upper - lower).max()
    if kind == CONTINUOUS:
        margin = (high - low) / 20
        return Axis(name, np.linspace(low - margin, high + margin, n_points), False)
    values = np.unique(draws)
    if len(values) > 20:
        values = values[(low <= values) & (values <= high)]
    return Axis(name, values[:: 1 + len(values) // n_points], True)
