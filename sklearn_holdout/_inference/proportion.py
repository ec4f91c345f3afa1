"""Wilson's interval for a proportion, and the sample size that it calls for."""

import math

from scipy.special import ndtri

from .._data import check_share

_LEAST_MARGIN = 1e-9


def wilson_interval(share: float, size: float, z: float) -> tuple[float, float]:
    """Return the proportions within ``z`` standard errors of a share (Wilson, 1927)."""
    pseudo_count = z**2 / size
    centre = (share + pseudo_count / 2) / (1 + pseudo_count)
    margin = math.sqrt(pseudo_count * (share * (1 - share) + pseudo_count / 4))
    margin /= 1 + pseudo_count
    return min(share, max(0.0, centre - margin)), max(share, min(1.0, centre + margin))


def required_test_size(
    margin: float, *, accuracy: float = 0.5, confidence: float = 0.95
) -> int:
    """Count the test rows needed to know an accuracy to within a margin.

    Parameters
    ----------
    margin : float
        Half the width of the interval, as a share: 0.01 is one point.
    accuracy : float, default=0.5
        The accuracy that you expect. The default needs the most rows.
    confidence : float, default=0.95
        The level of the interval.

    Returns
    -------
    int
        The fewest independent rows for which Wilson's interval is that narrow.

    Examples
    --------
    >>> from sklearn_holdout import required_test_size
    >>> required_test_size(0.02, accuracy=0.9)
    868
    """
    margin = check_share(margin, "margin", example=0.02)
    if margin < _LEAST_MARGIN:
        raise ValueError(
            f"margin must be at least {_LEAST_MARGIN:g}; got {margin:g}. Try 0.02."
        )
    if accuracy not in (0, 1):
        check_share(accuracy, "accuracy", example=0.9)
    confidence = check_share(confidence, "confidence", example=0.95)
    # Wilson's half-width equals the margin at the root of a quadratic in the size.
    slack = accuracy * (1 - accuracy) - 2 * margin**2
    root = slack + math.sqrt(max(0.0, slack**2 + margin**2 * (1 - 4 * margin**2)))
    size = ndtri((1 + confidence) / 2) ** 2 * root / (2 * margin**2)
    return 1 if margin >= 0.5 else max(1, math.ceil(size))
