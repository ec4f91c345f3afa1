"""Whether densities that users wrote themselves are what they claim to be."""

from collections.abc import Sequence

import numpy as np

from .base import Density, normalise

_ROWS = 2**15
_LEAST_ROWS_PER_CLASS = 2**11
# Minus the log of the chance of a false alarm.
_LOG_FALSE_ALARM = 24


def check_total(total: float, name: str) -> None:
    """Raise unless a density's sum or integral is 1."""
    if not abs(total - 1) < 1e-6:
        raise ValueError(
            f"{name} must have a total probability of 1; got {total:.7g}. "
            "Divide its density by that."
        )


def check_cdf(density: Density, name: str) -> None:
    """Raise unless the density is the slope of the distribution function."""
    x = np.sort(density.draw(16, np.random.RandomState(0))[:, 0])
    steps = 1e-4 * np.minimum(np.diff(x)[:-1], np.diff(x)[1:])
    x = x[1:-1]
    below, above = x - steps, x + steps
    # Rounding hides the slope over a step of few digits.
    is_clear = steps > 1e4 * np.spacing(abs(x))
    with np.errstate(all="ignore"):
        slopes = (density.cdf(above) - density.cdf(below)) / (above - below)
        ratios = (np.exp(density.log_density(x[:, None])) / slopes)[is_clear]
    if ratios.size and not abs((ratio := np.median(ratios)) - 1) < 1e-3:
        raise ValueError(
            f"{name} must have a density that is the slope of its cdf; got one "
            f"{ratio:.4g} times as high. Check its constant term."
        )


def check_normalised(densities: Sequence[Density], names: Sequence[str]) -> None:
    """Raise if a density lacks a constant, or disagrees with its draws.

    Over one row from each class, each class's share of the summed densities has the
    same mean. Maurer and Pontil's (2009) empirical Bernstein bound limits the gap.
    """
    rng = np.random.RandomState(0)
    n_rows = max(_LEAST_ROWS_PER_CLASS, _ROWS // len(densities))
    shares = np.zeros((len(densities), n_rows))
    for source in densities:
        rows = source.draw(n_rows, rng)
        with np.errstate(over="ignore"):
            logs = np.array([density.log_density(rows) for density in densities])
        shares += normalise(logs.clip(max=1e300)) / len(densities)
    gaps = shares.mean(axis=1) - 1 / len(densities)
    slack = _LOG_FALSE_ALARM / (n_rows - 1)
    if (abs(gaps) > np.sqrt(2 * slack * shares.var(1, ddof=1)) + 7 * slack / 3).any():
        raise ValueError(
            "densities must each integrate to 1 and match their own rvs, but "
            f"{names[gaps.argmax()]} is too high beside {names[gaps.argmin()]}. "
            "Check their constant terms."
        )
