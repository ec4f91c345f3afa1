"""Tests of whether labelled rows come from a problem.

Both tests take the labels as given, and both have a false-alarm rate that is bounded
for any number of rows, not approximated.
"""

import numpy as np

from .._data import FloatArray, IntArray, brief
from .densities.base import CONTINUOUS, Density
from .population import Population

_FALSE_ALARMS_PER_TEST = 4e-10
_REFERENCE_ROWS = 2048
_REMEDY = (
    "Pass rows as problem.sample gives them, and put any preprocessing in a pipeline."
)


class _ReferenceSample:
    """Draws from one class, reduced to the sorted values of several statistics."""

    def __init__(self, density: Density, rng: np.random.RandomState) -> None:
        low, self.centre, high = np.quantile(
            density.draw(256, rng), [0.25, 0.5, 0.75], axis=0
        )
        self.scale = np.maximum(high - low, np.finfo(float).tiny)
        rows = density.draw(_REFERENCE_ROWS, rng)
        self._sorted = np.sort(self._statistics(rows, density.log_density(rows)))
        self._tied = np.flatnonzero(~np.diff(self._sorted).all(axis=1))

    def _statistics(self, rows: FloatArray, logs: FloatArray) -> FloatArray:
        # Rounding keeps last-digit noise from breaking ties among equal densities.
        rounded = np.minimum(logs, 1e9).round(9)
        return np.vstack([rows.T, abs(rows - self.centre).T, rounded])

    def rank_scores(self, rows: FloatArray, logs: FloatArray) -> FloatArray:
        """Return each statistic's Mann-Whitney score, scaled to unit variance."""
        values = np.sort(self._statistics(rows, logs))
        below = np.array(list(map(np.ndarray.searchsorted, self._sorted, values)))
        # Twice the count of smaller references, a tie counting as half.
        ranks = 2 * below.sum(axis=1)
        for index in self._tied:
            up_to = self._sorted[index].searchsorted(values[index], "right")
            ranks[index] += (up_to - below[index]).sum()
        n_pairs = len(rows) * _REFERENCE_ROWS
        variance = n_pairs * (len(rows) + _REFERENCE_ROWS + 1) / 12
        return (ranks - n_pairs) / 2 / np.sqrt(variance)

    def cauchy_log_density(self, rows: FloatArray) -> FloatArray:
        """Return the log density of a broad alternative, which suits outliers."""
        with np.errstate(over="ignore"):
            spreads = np.log1p(((rows - self.centre) / self.scale) ** 2).sum(axis=1)
        return -np.log(np.pi * self.scale).sum() - spreads


def check_goodness_of_fit(
    population: Population, rows: FloatArray, codes: IntArray, logs: FloatArray
) -> None:
    """Raise if the rows plainly do not come from the classes that label them."""
    own = logs[codes, np.arange(len(codes))]
    impossible = np.isneginf(own) | (population.priors[codes] == 0)
    if impossible.any():
        row = impossible.argmax()
        label = brief(population.classes[codes[row]])
        raise _mismatch(f"row {row} is impossible in its class, {label}")
    log_ratios, scores = [], []
    for code in np.unique(codes):
        # More rows than the reference has would add little power.
        members = np.flatnonzero(codes == code)
        members = members[:: 1 + len(members) // (2 * _REFERENCE_ROWS)]
        reference = _reference(population, code)
        log_ratios.append(
            _alternatives(population, reference, rows[members], logs[:, members], code)
        )
        weight = np.sqrt(len(members) / (len(members) + _REFERENCE_ROWS))
        scores.append((weight, reference.rank_scores(rows[members], own[members])))
    _check_ranks(scores, population.n_features)
    _check_likelihood(np.array(log_ratios))


def _reference(population: Population, code: int) -> _ReferenceSample:
    if (key := ("reference", code)) not in population.cache:
        rng = np.random.RandomState([code, 2])
        population.cache[key] = _ReferenceSample(population.densities[code], rng)
    return population.cache[key]


def _alternatives(
    population: Population,
    reference: _ReferenceSample,
    rows: FloatArray,
    logs: FloatArray,
    code: int,
) -> FloatArray:
    """Return the log likelihood ratio of each alternative for one class's rows.

    They are: another class, wrong labels in all or a tenth of the rows, and far-out
    values.
    """
    ratios = logs - logs[code]
    any_class = np.logaddexp.reduce(ratios, axis=0) - np.log(len(ratios))
    some_wrong = np.logaddexp(np.log(0.9), np.log(0.1) + any_class)
    far_out = 0.0
    if set(population.densities[code].kinds) == {CONTINUOUS}:
        far_out = (reference.cauchy_log_density(rows) - logs[code]).sum()
    return np.append(ratios.sum(axis=1), [any_class.sum(), some_wrong.sum(), far_out])


def _check_likelihood(log_ratios: FloatArray) -> None:
    """Likelihood ratios have mean at most 1, so Markov's inequality bounds them."""
    evidence = np.logaddexp.reduce(log_ratios, axis=1) - np.log(log_ratios.shape[1])
    if evidence.sum() > -np.log(_FALSE_ALARMS_PER_TEST):
        if log_ratios[evidence.argmax()].argmax() == log_ratios.shape[1] - 1:
            raise _mismatch("the rows lie where their classes hardly ever do")
        raise _mismatch("the rows fit other labels far better than their own")


def _check_ranks(scores: list[tuple[float, FloatArray]], n_features: int) -> None:
    """Mann-Whitney scores have tails no heavier than a normal's, as do their sums."""
    weights, by_class = (np.array(each) for each in zip(*scores, strict=True))
    pooled = weights @ by_class / np.linalg.norm(weights)
    sizes = abs(np.vstack([by_class, pooled]))
    if sizes.max() ** 2 > 2 * np.log(2 * sizes.size / _FALSE_ALARMS_PER_TEST):
        kind, column = divmod(sizes.max(axis=0).argmax(), n_features)
        raise _mismatch(
            [
                f"given the labels, column {column} is too high or too low",
                f"given the labels, column {column} has the wrong spread",
                "given the labels, the rows have the wrong spread",
            ][kind]
        )


def _mismatch(reason: str) -> ValueError:
    return ValueError(f"X and y do not come from the problem: {reason}. {_REMEDY}")
