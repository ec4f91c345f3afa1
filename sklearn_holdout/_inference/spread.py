"""How far a held-out value is likely to be from the truth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtrit

from .._data import FloatArray, IntArray
from .design import Design


@dataclass(frozen=True)
class Spread:
    """What is known of a value's variance, in a form that subtracts between models.

    The squares of each of ``deviations`` add up to an estimate of the variance on new
    data: first by rows, then by each clustering. ``size`` and ``n_clusters`` are how
    many rows and clusters of equal weight would say as much.
    """

    design: Design
    split_values: FloatArray
    deviations: tuple[FloatArray, ...] = ()
    size: float = math.inf
    n_clusters: float = math.inf
    # Finite if the deviations come from that many resamples, not one from each row.
    n_resamples: float = math.inf

    @classmethod
    def of_influence(
        cls,
        design: Design,
        by_repeat: FloatArray,
        influence: FloatArray,
        mass: FloatArray,
    ) -> "Spread":
        """Jackknife rows, clusters and splits, exactly so for a ratio of sums.

        In each repeat, ``influence`` adds up to 0 and ``mass``, each row's share of the
        denominator, to 1.
        """
        n_repeats = max(1, int(np.isfinite(by_repeat).sum()))

        def count(masses: FloatArray, coverage: float) -> float:
            squares = float(masses @ masses)
            return float(masses.sum()) ** 2 / squares / n_repeats / coverage

        def gather(cells: IntArray) -> tuple[FloatArray, FloatArray]:
            pulls, masses = (
                np.bincount(cells, x).astype(float) for x in (influence, mass)
            )
            return _on_deleting(pulls, masses), masses

        if not mass.any():
            return cls(design, np.full(design.n_splits, np.nan), size=0.0)
        by_row = influence if design.weights is None else _on_deleting(influence, mass)
        deviations = [by_row * math.sqrt(design.coverage / n_repeats)]
        n_clusters = math.inf
        for clusters in design.clusterings:
            shifts, masses = gather(clusters.cells)
            per_repeat = clusters.n_cells / design.n_repeats
            coverage = per_repeat / clusters.n_distinct
            shrink = (1 - 1 / per_repeat) * coverage / n_repeats
            deviations.append(shifts * math.sqrt(shrink))
            n_clusters = min(n_clusters, count(masses, coverage))
        repeat = design.repeat_of_segment
        split_values = by_repeat[repeat]
        if len(repeat) > len(by_repeat):
            # Tukey's pseudo-values: a mean's fold scores, and defined for any fold.
            others = np.bincount(repeat)[repeat] - 1
            split_values = split_values + others * gather(design.segments)[0]
        size = count(mass, design.coverage)
        return cls(design, split_values, tuple(deviations), size, n_clusters)

    def __sub__(self, other: "Spread") -> "Spread":
        pairs = zip(self.deviations, other.deviations, strict=False)
        return Spread(
            self.design,
            self.split_values - other.split_values,
            tuple(ours - theirs for ours, theirs in pairs),
            min(self.size, other.size),
            min(self.n_clusters, other.n_clusters),
            self.n_resamples,
        )

    @property
    def row_variance(self) -> float:
        """The variance if the rows were independent and the model were fixed."""
        return _squares(self.deviations[0]) if self.deviations else 0.0

    @property
    def cluster_size(self) -> float:
        return max(1.0, self.size / self.n_clusters) if self.deviations else 1.0

    @property
    def shows_model_variance(self) -> bool:
        """Whether each row met several models, as in repeats of whole partitions."""
        design = self.design
        return (
            min(design.n_repeats, design.n_splits // design.n_repeats) > 1
            and len(design.rows) == design.n_repeats * design.n_distinct_rows
            and not design.has_one_row_tests
            and bool(self.deviations)
            and math.isinf(self.n_resamples)
        )

    @cached_property
    def model_variance(self) -> float:
        """How much the true score varies between the splits' models.

        Take out what each row scores on average, and see whether the rest moves
        together within a split. It is 0 where the design does not show it.
        """
        if not self.shows_model_variance:
            return 0.0
        design = self.design
        n_repeats, n_folds = design.n_repeats, design.n_splits // design.n_repeats
        units, splits, pulls = design.rows, design.segments, self.deviations[0]
        if design.clusterings:
            clusters, pulls = design.clusterings[0], self.deviations[1]
            units, splits = np.empty((2, clusters.n_cells), dtype=np.intp)
            units[clusters.cells], splits[clusters.cells] = (
                clusters.codes,
                design.segments,
            )
        rest = pulls - np.bincount(units, pulls)[units] / n_repeats
        together = _squares(np.bincount(splits, rest).astype(float))
        excess = together / (1 - 1 / n_folds) - _squares(rest)
        return max(0.0, excess) * n_folds / (1 - 1 / n_repeats)

    def on_new_data(self) -> "Spread":
        """Return the spread without what the splits' scores add."""
        return replace(self, split_values=self.split_values[:0])

    def variance(
        self, *, least: float = 0.0, extra: float = 0.0, least_ratio: float = 0.0
    ) -> float:
        """Return the larger of the splits' corrected variance and that on new data.

        The latter is raised to ``least``, and then by ``extra``. The correction takes
        the ratio of test rows to train rows as at least ``least_ratio``.
        """
        floor = max([least, *map(_squares, self.deviations)]) + extra
        if self.design.has_one_row_tests:
            # The correction comes to 2 here, which is too little for unstable models.
            return 3 * floor
        values = self.split_values[np.isfinite(self.split_values)]
        if len(values) < 2:
            return floor
        correction = 1 / len(values) + max(self.design.test_to_train, least_ratio)
        return max(
            floor, _squares(values - values.mean()) / (len(values) - 1) * correction
        )

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the variance; 0 if it cannot be estimated."""
        if self.size == 0 or self.n_clusters < 1 + 1e-9:
            return 0.0
        splits = self.design.n_splits - 1 or (math.inf if self.deviations else 0)
        return min(splits, max(1.0, self.n_clusters - 1), self.n_resamples)

    @property
    def tail_freedom(self) -> float:
        """Satterthwaite's degrees of freedom, which are few if few rows dominate."""
        freedom = min(self.freedom, max(0.0, self.size - 1))
        repeated = len(self.design.rows) / self.design.n_distinct_rows
        for pulls in self.deviations if math.isinf(self.n_resamples) else ():
            if total := _squares(pulls):
                excess = _squares(np.square(pulls) / total) - 1 / len(pulls)
                if excess > 0:
                    freedom = min(freedom, max(1.0, 2 / excess / repeated))
        return freedom

    @property
    def method(self) -> str:
        """Name where the variance comes from; empty for one set of plain rows."""
        design = self.design
        sources = [f"the variance between {each.kind}s" for each in design.clusterings]
        if design.has_one_row_tests:
            sources.append("a third of the rows")
        elif design.n_splits > 1:
            sources.insert(0, "the corrected variance of the splits")
        return f", with {' and '.join(sources)}" if sources else ""


def quantile(confidence: float, freedom: float) -> float:
    """Return how many standard errors a two-sided interval reaches."""
    level = (1 + confidence) / 2
    return float(ndtri(level) if math.isinf(freedom) else stdtrit(freedom, level))


def _on_deleting(influence: FloatArray, mass: FloatArray) -> FloatArray:
    rest = 1 - mass
    return np.divide(influence, rest, out=np.zeros(len(rest)), where=rest > 1e-9)


def _squares(values: FloatArray) -> float:
    return float(values @ values)
