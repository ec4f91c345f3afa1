"""Standard normal probabilities of regions bounded by a quadric or by lines."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, owens_t

from .._data import FloatArray

_NODES_PER_BLOCK = 128
_FARTHEST_NODE = 80.0
# The path's final slope away from the vertical, and the step along it, in the order
# tried. Which side the integrand decays on can change with the distance.
_PATHS = ((0.5, 1 / 32), (-0.5, 1 / 32), (0.12, 1 / 256), (-0.12, 1 / 256))


def sign_probabilities(
    squares: FloatArray, slopes: FloatArray, constant: float
) -> FloatArray | None:
    """Return P(Q <= 0) and P(Q > 0) for ``Q = squares @ z**2 + slopes @ z + constant``.

    The smaller of the two keeps its relative accuracy. None means no convergence.
    """
    spread = float(np.sqrt(2 * squares @ squares + slopes @ slopes))
    if spread <= 1e-30 * abs(constant):
        return np.array([constant <= 0, constant > 0], dtype=np.float64)
    if not squares.any():
        return ndtr(np.array([-constant, constant]) / spread)
    scale = (-1 if constant + squares.sum() > 0 else 1) / spread
    tail = _upper_tail(scale * squares, (scale * slopes) ** 2, scale * constant)
    if tail is None:
        return None
    return np.array([1 - tail, tail] if scale > 0 else [tail, 1 - tail])


def _upper_tail(a: FloatArray, b2: FloatArray, c: float) -> float | None:
    """Invert the moment generating function M along a path through a saddle point.

    P(Q > 0) is the integral of M(s) / (2 pi i s) up any path that crosses the real
    axis between 0 and M's first pole. Bending it into a hyperbola turns the slow
    oscillation of few dimensions into a quick decay.
    """

    def log_integrand(s: np.ndarray) -> np.ndarray:
        shrink = 1 - 2 * np.outer(s, a)
        log_mgf = c * s + (s**2 * ((1 / shrink) @ b2) - np.log(shrink).sum(axis=1)) / 2
        return log_mgf - np.log(s)

    def slope(log_s: float) -> float:
        s = np.exp(log_s)
        shrink = 1 - 2 * s * a
        return c + (a / shrink + b2 * s * (1 - s * a) / shrink**2).sum() - 1 / s

    limit = np.log((1 - 1e-12) / max(2 * a.max(), 1e-40))
    if slope(limit) <= 0:
        return 0.0
    saddle = np.exp(brentq(slope, -10, limit, xtol=1e-14))
    shrink = 1 - 2 * saddle * a
    width = (((2 * a**2 + b2 / shrink) / shrink**2).sum() + saddle**-2) ** -0.5
    log_height = log_integrand(np.array([saddle]))[0]
    if (height := np.exp(log_height) * width / np.pi) == 0:
        return 0.0
    for bend, step in _PATHS:
        terms = np.empty(0, dtype=complex)
        while len(terms) * step < _FARTHEST_NODE:
            u = step * np.arange(len(terms), len(terms) + _NODES_PER_BLOCK)
            logs = log_integrand(
                saddle + width * (1j * np.sinh(u) + bend * (np.cosh(u) - 1))
            )
            logs += np.log(np.cosh(u) - 1j * bend * np.sinh(u)) - log_height
            ends = np.flatnonzero((logs.real < -38) | (logs.real > 5))
            terms = np.append(terms, np.exp(logs[: ends[0] if ends.size else None]))
            if ends.size:
                break
        fine = step * (terms.real.sum() - 0.5)
        coarse = 2 * step * (terms.real[::2].sum() - 0.5)
        has_decayed = ends.size and logs.real[ends[0]] < 0
        if has_decayed and abs(fine - coarse) < max(1e-11, 1e-16 / max(height, 1e-99)):
            return float(np.clip(height * fine, 0, 1))
    return None


def polygon_probability(normals: FloatArray, bounds: FloatArray) -> float | None:
    """Return P(normals @ z <= bounds), if the normals span at most a plane."""
    lengths = np.linalg.norm(normals, axis=1)
    if not lengths.all():
        return None
    left, singular, _ = np.linalg.svd(normals / lengths[:, None], full_matrices=False)
    if (singular[2:] > 1e-12).any():
        return None
    plane = np.zeros((len(bounds), 2))
    plane[:, : len(singular[:2])] = (left * singular)[:, :2]
    heights = bounds / lengths
    heights[abs(heights) < 1e-15] = 1e-15
    # Row i describes the other lines as seen from along line i.
    sines = np.outer(plane[:, 0], plane[:, 1]) - np.outer(plane[:, 1], plane[:, 0])
    room = heights - heights[:, None] * (plane @ plane.T)
    parallel = abs(sines) < 1e-12
    np.fill_diagonal(room, np.inf)
    if (parallel & (abs(room) < 1e-9)).any():
        return None
    crossings = room / np.where(parallel, 1, sines)
    first = np.where(~parallel & (sines < 0), crossings, -np.inf).max(axis=1)
    last = np.where(~parallel & (sines > 0), crossings, np.inf).min(axis=1)
    is_edge = (first < last) & ~(parallel & (room < 0)).any(axis=1)
    # Owen's (1956) T: the probability in the shadow of an edge, lit from the origin.
    shadows = owens_t(heights, last / heights) - owens_t(heights, first / heights)
    return float(np.clip((heights > 0).all() - shadows[is_edge].sum(), 0, 1))
