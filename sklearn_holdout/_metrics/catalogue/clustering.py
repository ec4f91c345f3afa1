"""How well true and predicted labels agree as partitions, whatever their names."""

from functools import partial

from sklearn import metrics

from ..._inference.scales import Bounded, Logarithmic
from ..half_samples import ResampledMetric, apply
from ..metric import CLASSES

_SCALES = {
    "adjusted_mutual_info_score": Bounded(-1.0, 1.0),
    "adjusted_rand_score": Bounded(-1.0, 1.0),
    "completeness_score": Bounded(0.0, 1.0),
    "fowlkes_mallows_score": Bounded(0.0, 1.0),
    "homogeneity_score": Bounded(0.0, 1.0),
    "mutual_info_score": Logarithmic(),
    "normalized_mutual_info_score": Bounded(0.0, 1.0),
    "rand_score": Bounded(0.0, 1.0),
    "v_measure_score": Bounded(0.0, 1.0),
}
METRICS = tuple(
    ResampledMetric(
        name,
        partial(apply, getattr(metrics, name)),
        scale,
        targets=CLASSES,
        takes_weights=False,
    )
    for name, scale in _SCALES.items()
)
