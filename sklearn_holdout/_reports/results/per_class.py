"""Each class's figures against the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._data.limits import check_classes, why_too_many_scores
from ..._metrics import named_scorer
from ..._render import Page, Table, shorten
from .outputs import COUNT_YOURSELF, ModelOutputs
from .provenance import Provenance
from .result import MappingResult, with_intervals
from .wording import percent

_METRICS = ("precision", "recall", "f1")


@dataclass(frozen=True, repr=False, eq=False)
class ClassReport(MappingResult[dict[str, Any]]):
    """Maps each class to its precision, recall and F1, and its rows."""

    _confidence: float

    @classmethod
    def of(
        cls, outputs: ModelOutputs, about: Provenance, confidence: float
    ) -> "ClassReport":
        design, target, labels = outputs.design, outputs.target, outputs.labels
        check_classes(target.n_classes, "per_class", COUNT_YOURSELF)
        if reason := why_too_many_scores(len(labels), target.n_classes):
            raise ValueError(f"per_class cannot be computed: {reason}.")
        tested = np.unique(design.rows)
        figures: dict[Any, dict[str, Any]] = {}
        for index, label in enumerate(outputs.class_names()):
            contest = target.against_rest(index)
            predicted = labels[:, index] if labels.ndim == 2 else (labels == index) * 1
            figures[label] = {
                name: about.claimed(
                    named_scorer(name, contest)
                    .measure(predicted, contest, design)
                    .estimate(confidence)
                )
                for name in _METRICS
            }
            figures[label]["support"] = int(contest.truth[tested].sum())
        return cls(figures, confidence)

    def _page(self) -> Page:
        rows = [
            [
                shorten(str(label), 30),
                *(f"{figures[name]:.2f}" for name in _METRICS),
                f"{figures['support']:,}",
            ]
            for label, figures in self.items()
        ]
        table = Table(["class", *_METRICS, "rows"], rows, "llllr")
        title = f"Each class against the rest, {percent(self._confidence)} intervals"
        return Page(title, [table], [])

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"class": label}
            | with_intervals({name: figures[name] for name in _METRICS})
            | {"support": figures["support"]}
            for label, figures in self.items()
        ]
