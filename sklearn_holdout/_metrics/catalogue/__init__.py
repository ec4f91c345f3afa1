"""The named metrics. Each module here lists its own in ``METRICS``."""

from collections import defaultdict
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..metric import MULTILABEL, Metric


def natural_name(name: str) -> str:
    """Return a scorer's name without the prefix that flips its sign."""
    return name.removeprefix("neg_")


def find_metrics(name: str) -> list[Metric]:
    """Return the metrics of that name; the first is for a target of one column."""
    return _by_name().get(natural_name(name), [])


def all_metrics() -> list[Metric]:
    return [metric for metrics in _by_name().values() for metric in metrics]


def metric_names() -> list[str]:
    return list(_by_name())


@cache
def _by_name() -> dict[str, list[Metric]]:
    modules = (import_module(f"{__name__}.{m.name}") for m in iter_modules(__path__))
    metrics = [metric for module in modules for metric in module.METRICS]
    by_name = defaultdict(list)
    for metric in sorted(metrics, key=lambda each: each.targets == MULTILABEL):
        by_name[metric.name].append(metric)
    return by_name
