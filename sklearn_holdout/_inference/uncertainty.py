"""How far a held-out value is likely to be from the truth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtrit

from .._data import FloatArray, IntArray
from .components import VarianceComponents, variance_components
from .design import Design

# With fewer folds, the models learn from too few rows to stand for the refitted one.
_FEWEST_FOLDS_TO_BLEND = 5


@dataclass(frozen=True)
class Uncertainty:
    """What is known of a value's variance, in a form that subtracts between models.

    Attributes
    ----------
    design : Design
        How the held-out predictions depend on each other.
    split_values : ndarray of shape (n_segments,)
        The value on each split; NaN where it is undefined.
    deviations : tuple of ndarray
        Jackknife deviations whose squares add up to the variance of a fixed model's
        value. The first is by rows, of shape (n_predictions,); one of shape (n_cells,)
        follows for each of the design's clusterings. From resamples, each has shape
        (n_resamples,). Empty if only the splits' values are known.
    effective_rows : float
        How many independent rows of equal weight would say as much (Kish, 1965).
    effective_clusters : float
        The same for the coarsest clustering; infinite if there is none.
    n_resamples : float
        How many resamples gave the deviations; infinite for the jackknife.
    leverage : ndarray of shape (n_predictions,) or None
        Each row's share of the denominator, kept only for one plain test set.
    is_volatile : bool
        Whether the models' true scores may vary far more than the rows suggest.
    """

    design: Design
    split_values: FloatArray
    deviations: tuple[FloatArray, ...] = ()
    effective_rows: float = math.inf
    effective_clusters: float = math.inf
    n_resamples: float = math.inf
    leverage: FloatArray | None = None
    is_volatile: bool = False

    @classmethod
    def of_influence(
        cls,
        design: Design,
        by_repeat: FloatArray,
        influence: FloatArray,
        leverage: FloatArray,
    ) -> "Uncertainty":
        """Jackknife rows, clusters and splits, exactly so for a ratio of sums.

        Parameters
        ----------
        design : Design
            How the held-out predictions depend on each other.
        by_repeat : ndarray of shape (n_repeats,)
            The value in each repeat.
        influence : ndarray of shape (n_predictions,)
            The derivative of a repeat's value by the logarithm of each row's weight.
            It adds up to 0 in each repeat.
        leverage : ndarray of shape (n_predictions,)
            Each row's share of the denominator. It adds up to 1 in each repeat.
        """
        n_repeats = max(1, int(np.isfinite(by_repeat).sum()))

        def effective_size(shares: FloatArray, coverage: float) -> float:
            return float(shares.sum()) ** 2 / _squares(shares) / n_repeats / coverage

        def delete(cells: IntArray) -> tuple[FloatArray, FloatArray]:
            sums, shares = (
                np.bincount(cells, x).astype(float) for x in (influence, leverage)
            )
            return _on_deleting(sums, shares), shares

        if not leverage.any():
            return cls(design, np.full(design.n_splits, np.nan), effective_rows=0.0)
        by_row = influence
        if design.weights is not None:
            by_row = _on_deleting(influence, leverage)
        deviations = [by_row * math.sqrt(design.coverage / n_repeats)]
        n_clusters = math.inf
        for clusters in design.clusterings:
            shifts, shares = delete(clusters.cells)
            per_repeat = clusters.n_cells / design.n_repeats
            coverage = per_repeat / clusters.n_distinct
            shrink = (1 - 1 / per_repeat) * coverage / n_repeats
            deviations.append(shifts * math.sqrt(shrink))
            n_clusters = min(n_clusters, effective_size(shares, coverage))
        repeat = design.repeat_of_segment
        split_values = by_repeat[repeat]
        if len(repeat) > len(by_repeat):
            # Tukey's pseudo-values: a mean's fold scores, and defined for any fold.
            others = np.bincount(repeat)[repeat] - 1
            split_values = split_values + others * delete(design.segments)[0]
        n_rows = effective_size(leverage, design.coverage)
        kept = leverage if design.is_one_plain_test else None
        return cls(
            design, split_values, tuple(deviations), n_rows, n_clusters, leverage=kept
        )

    def __sub__(self, other: "Uncertainty") -> "Uncertainty":
        pairs = zip(self.deviations, other.deviations, strict=False)
        return Uncertainty(
            self.design,
            self.split_values - other.split_values,
            tuple(ours - theirs for ours, theirs in pairs),
            min(self.effective_rows, other.effective_rows),
            min(self.effective_clusters, other.effective_clusters),
            self.n_resamples,
            self.leverage,
        )

    @property
    def row_variance(self) -> float:
        """The variance if the rows were independent and the model were fixed."""
        return _squares(self.deviations[0]) if self.deviations else 0.0

    @property
    def cluster_size(self) -> float:
        """The effective number of rows in a cluster; 1 if there are no clusters."""
        if not self.deviations:
            return 1.0
        return max(1.0, self.effective_rows / self.effective_clusters)

    def pseudo_count(self, span: float) -> float:
        """Return the variance that allows for unseen errors of this size.

        That is one more error. A few errors cannot show whether they come in clusters,
        so then it is one for each row of a cluster. Where rare errors are many times
        the clusters in number, it falls to twice the variance that they give.
        """
        one_error, size = (span / self.effective_rows) ** 2, self.cluster_size
        of_rows = self.row_variance
        if size == 1 or not (of_rows and one_error) or self.n_resamples < math.inf:
            return size * one_error
        repeated = len(self.design.rows) / self.design.n_distinct_rows
        n_errors = 1 / _squares(np.square(self.deviations[0]) / of_rows) / repeated
        doubt = (1 + n_errors / self.effective_clusters) ** -2
        least = max(one_error + 2 * of_rows, doubt * size * one_error)
        return min(size * one_error, least)

    @property
    def shows_between_model_variance(self) -> bool:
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
    def components(self) -> VarianceComponents:
        """What the models add to the variance; 0 where the design does not show it."""
        if not self.shows_between_model_variance:
            return VarianceComponents(0.0, 0.0)
        return variance_components(self.design, self.deviations)

    @property
    def blends_rows_and_folds(self) -> bool:
        """Whether this is one pass over k folds, of which the jackknife says much."""
        design, n_folds = self.design, self.design.n_splits
        return (
            np.isfinite(self.split_values).sum() == n_folds >= _FEWEST_FOLDS_TO_BLEND
            and len(design.rows) == design.n_distinct_rows
            and math.isclose(design.test_to_train * (n_folds - 1), 1, rel_tol=0.1)
            and design.times is None
            and design.can_test
            and bool(self.deviations)
            and not self.is_volatile
        )

    def of_fixed_model(self) -> "Uncertainty":
        """Return the uncertainty without what the splits' values add."""
        return replace(self, split_values=self.split_values[:0])

    def variance(
        self, *, least: float = 0.0, extra: float = 0.0, least_ratio: float = 0.0
    ) -> float:
        """Return the larger of the splits' corrected variance and the jackknife's.

        The latter is raised to ``least``, and then by ``extra``. The correction is
        Nadeau and Bengio's (2003), with the ratio of test rows to train rows taken as
        at least ``least_ratio``.
        """
        floor = self._jackknife_variance(least, extra)
        if self.design.has_one_row_tests:
            # The correction comes to 2 here, which is too little for unstable models.
            return 3 * floor
        values = self.split_values[np.isfinite(self.split_values)]
        if len(values) < 2:
            return floor
        correction = 1 / len(values) + max(self.design.test_to_train, least_ratio)
        return max(floor, float(values.var(ddof=1)) * correction)

    def margin(
        self, confidence: float, df: float, *, least: float = 0.0, extra: float = 0.0
    ) -> float:
        """Return the half-width of an interval on a linear scale.

        ``df`` is that of the jackknife; ``least`` and ``extra`` are as in ``variance``.
        """
        t = critical_value(confidence, min(df, self.df))
        if not self.blends_rows_and_folds:
            return t * math.sqrt(self.variance(least=least, extra=extra))
        # The rows' variance is known well, and that of k folds badly. So the folds get
        # their t quantile and correction only for what is far beyond the rows'. The
        # constants are from the simulations in doc/evidence.rst.
        n_folds = len(self.split_values)
        of_rows = self._jackknife_variance(least, extra)
        of_folds = float(self.split_values.var(ddof=1)) / n_folds
        correction = 1 + n_folds * self.design.test_to_train
        return math.hypot(
            critical_value(confidence, df) * math.sqrt(1.2 * of_rows + 0.8 * of_folds),
            t * math.sqrt(correction * max(0.0, of_folds - 2.5 * of_rows)),
        )

    def _jackknife_variance(self, least: float, extra: float) -> float:
        return max([least, *map(_squares, self.deviations)]) + extra

    @property
    def df(self) -> float:
        """The degrees of freedom of ``variance``; 0 if it cannot be estimated."""
        design = self.design
        if design.n_splits == 1:
            return self.jackknife_df if self.deviations else 0
        # Rows that happen to straddle two splits say no less than rows within one.
        n_splits = design.n_splits + design.n_splits_left_out * bool(self.deviations)
        return min(n_splits - 1, self.jackknife_df)

    @property
    def jackknife_df(self) -> float:
        """The degrees of freedom that the clusters or the resamples leave."""
        if self.effective_rows == 0 or self.effective_clusters < 1 + 1e-9:
            return 0.0
        return min(max(1.0, self.effective_clusters - 1), self.n_resamples)

    @cached_property
    def satterthwaite_df(self) -> float:
        """The same for unbounded terms: few if few dominate (Satterthwaite, 1946)."""
        df = min(self.jackknife_df, max(0.0, self.effective_rows - 1))
        repeated = len(self.design.rows) / self.design.n_distinct_rows
        for deviations in self.deviations if math.isinf(self.n_resamples) else ():
            if total := _squares(deviations):
                excess = _squares(np.square(deviations) / total) - 1 / len(deviations)
                if excess > 0:
                    df = min(df, max(1.0, 2 / excess / repeated))
        return df

    def describe(self, of_splits: str = "the corrected variance of the splits") -> str:
        """Name where the variance comes from; empty for one set of plain rows."""
        design = self.design
        sources = [f"the variance between {each.kind}s" for each in design.clusterings]
        if design.has_one_row_tests:
            sources.append("a third of the rows")
        elif design.n_splits > 1:
            sources.insert(0, of_splits)
        return f", with {' and '.join(sources)}" if sources else ""


def critical_value(confidence: float, df: float) -> float:
    """Return how many standard errors a two-sided t interval extends on each side."""
    level = (1 + confidence) / 2
    return float(ndtri(level) if math.isinf(df) else stdtrit(df, level))


def _on_deleting(influence: FloatArray, leverage: FloatArray) -> FloatArray:
    """Return how much a ratio of sums falls when each row or cluster is deleted."""
    rest = 1 - leverage
    return np.divide(influence, rest, out=np.zeros(len(rest)), where=rest > 1e-9)


def _squares(values: FloatArray) -> float:
    return float(values @ values)
