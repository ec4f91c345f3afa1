"""Precision and its kin, where a row may have several labels."""

from functools import partial

import numpy as np
from sklearn import metrics

from ..._data import FloatArray
from ..._inference import Bounded
from ..half_samples import ResampledMetric, apply
from ..influence import ColumnMean
from ..metric import CLASSES, MULTILABEL, weighted_mean
from .class_rates import OF_POSITIVE_CLASS, RATES

_MOST_LABELS_TRIED = 100


def _best_label_set(
    rate: str, average: str, truth: np.ndarray, weights: FloatArray
) -> np.ndarray:
    shares = weighted_mean(truth, weights)
    if average in ("macro", "weighted") or rate == "recall":
        return np.ones(len(shares), dtype=np.intp)
    if rate == "precision":
        return (np.arange(len(shares)) == shares.argmax()).astype(np.intp)
    # Given the number of labels predicted, each adds its own gain to F1 (Dembczynski
    # et al., 2011). Jaccard's index rises with F1: exactly if pooled, else nearly.
    lengths = truth.sum(axis=1)
    if average == "micro":
        lengths = np.full(len(truth), shares.sum())
    distinct, codes = np.unique(lengths, return_inverse=True)
    hits = np.array([np.bincount(codes, weights * column) for column in truth.T])
    sizes = np.arange(1, min(len(shares), _MOST_LABELS_TRIED) + 1)
    gains = 1 / (sizes[:, None] + distinct) @ hits.T
    is_chosen = (-gains).argsort(axis=1).argsort(axis=1) < sizes[:, None]
    return is_chosen[np.vecdot(gains, is_chosen).argmax()].astype(np.intp)


def _resampled(rate: str, average: str, targets: tuple[str, ...]) -> ResampledMetric:
    function = getattr(metrics, f"{rate}_score")
    return ResampledMetric(
        f"{rate}_{average}",
        partial(apply, function, average=average, zero_division=0),
        Bounded(0.0, 1.0),
        targets=targets,
        best_constant=partial(_best_label_set, rate, average),
        is_row_mean=average == "samples",
    )


METRICS = (
    *(
        ColumnMean.of(
            metric,
            name=f"{metric.name}_macro",
            best_constant=partial(_best_label_set, metric.name, "macro"),
        )
        for metric in OF_POSITIVE_CLASS
    ),
    *(
        _resampled(rate, average, MULTILABEL)
        for rate in RATES
        for average in ("micro", "weighted", "samples")
    ),
    _resampled("jaccard", "micro", CLASSES),
)
