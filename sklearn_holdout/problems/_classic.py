"""The named problems."""

import numpy as np

from .._bayes.densities.composite import Independent, Mixture
from .._bayes.densities.discrete import Categorical
from .._bayes.densities.normal import Normal, Segment
from .._bayes.problem import BayesProblem
from .._data import FloatArray, check_choice

# The diagonal of twenty dimensions, with length 1.
_DIAGONAL = np.full(20, 20**-0.5)
# Segments: top, upper left, upper right, middle, lower left, lower right, bottom.
_DIGITS = (
    "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
)
# The means and variances of the second class.
_FUKUNAGA = {
    "I-I": ([2.56] + [0] * 7, [1] * 8),
    "I-4I": ([0] * 8, [4] * 8),
    "I-Lambda": (
        [3.86, 3.1, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01],
        [8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73],
    ),
}


def _normal(mean: FloatArray, variances: FloatArray | float = 1.0) -> Normal:
    return Normal(mean, np.eye(len(mean)) * np.sqrt(variances))


def twonorm() -> BayesProblem:
    """Breiman's twonorm: two normal classes in 20 columns, best split by a plane.

    Both have unit covariance. Every mean is 2 / sqrt(20) in one class and minus that
    in the other.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.twonorm().bayes_error().value:.3f}")
    0.023
    """
    return BayesProblem([_normal(2 * _DIAGONAL), _normal(-2 * _DIAGONAL)])


def threenorm() -> BayesProblem:
    """Breiman's threenorm: two classes in 20 columns, with a bent boundary.

    Class 0 is an equal mixture of the classes of :func:`twonorm`. Class 1 is a unit
    normal whose means alternate between 2 / sqrt(20) and minus that.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.threenorm().bayes_error().value:.3f}")
    0.105
    """
    pair = Mixture([_normal(2 * _DIAGONAL), _normal(-2 * _DIAGONAL)])
    return BayesProblem([pair, _normal(np.tile([2, -2], 10) * _DIAGONAL)])


def ringnorm() -> BayesProblem:
    """Breiman's ringnorm: one normal class inside another, in 20 columns.

    Class 0 has mean 0 and variance 4 in every column. Class 1 has mean 1 / sqrt(20),
    as in R's mlbench, and variance 1.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.ringnorm().bayes_error().value:.3f}")
    0.015
    """
    return BayesProblem([_normal(np.zeros(20), 4), _normal(_DIAGONAL)])


def waveform() -> BayesProblem:
    """The waveform problem of Breiman and others: three classes in 21 columns.

    A row is a uniformly random blend of two out of three triangular waves, plus unit
    normal noise. The waves have height 6 and peak in the 7th, 15th and 11th columns.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.waveform().bayes_error().value:.3f}")
    0.133
    """
    waves = np.maximum(6.0 - abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    return BayesProblem(
        [Segment(waves[a], waves[b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    )


def led() -> BayesProblem:
    """The LED problem of Breiman and others: ten digits on a faulty display.

    Each of the seven segments, a column of 0 and 1, is wrong a tenth of the time.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.led().bayes_error().value:.3f}")
    0.260
    """
    states = np.array([0.0, 1.0])
    segment = {
        "0": Categorical(states, np.array([0.9, 0.1])),
        "1": Categorical(states, np.array([0.1, 0.9])),
    }
    return BayesProblem(Independent(map(segment.get, lit)) for lit in _DIGITS.split())


def ripley() -> BayesProblem:
    """Ripley's synthetic problem: two classes in two columns.

    Each class is an equal mixture of two normals with variance 0.03 in both columns.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.ripley().bayes_error().value:.3f}")
    0.089
    """
    centres = np.array([[[-0.7, 0.3], [0.3, 0.3]], [[-0.3, 0.7], [0.4, 0.7]]])
    return BayesProblem(Mixture(_normal(at, 0.03) for at in own) for own in centres)


def fukunaga(name: str) -> BayesProblem:
    """Fukunaga's problems: two normal classes in eight columns.

    Class 0 is standard normal.

    Parameters
    ----------
    name : {"I-I", "I-4I", "I-Lambda"}
        Class 1 differs in its mean, in its variance, or in both.

    Returns
    -------
    BayesProblem
        With equal priors and labels 0, 1, ...

    Examples
    --------
    >>> from sklearn_holdout import problems
    >>> print(f"{problems.fukunaga('I-4I').bayes_error().value:.3f}")
    0.090
    """
    mean, variances = np.array(
        _FUKUNAGA[check_choice(name, "name", list(_FUKUNAGA))], float
    )
    return BayesProblem([_normal(np.zeros(8)), _normal(mean, variances)])
