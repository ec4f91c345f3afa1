"""The test set that given predictions are measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._data import (
    FloatArray,
    as_column,
    brief_list,
    check_indices,
    check_weights,
    count_rows,
    encode_labels,
)
from .._data.target import Target, has_columns, read_target
from .._metrics import (
    SCORES,
    Scorer,
    Scoring,
    asks_for_labels,
    named_scorer,
    read_scoring,
)
from .arguments import Options
from .given import Given, are_classes
from .resampling import Resampling, resample
from .results.evaluation import Evaluation
from .results.measuring import Measured
from .results.outputs import ModelOutputs, Unavailable
from .results.provenance import Provenance, describe_run


@dataclass(frozen=True)
class PredictedRows:
    """The truth, the design and the metrics that all the models share.

    Attributes
    ----------
    classes : list or None
        The class of each column of scores, if the user said so.
    index : pandas Index or None
        That of ``y_true``.
    """

    target: Target
    resampling: Resampling
    weights: FloatArray | None
    scoring: Scoring
    classes: list[Any] | None
    options: Options
    index: Any

    @classmethod
    def read(
        cls, y_true: Any, models: Sequence[Given], classes: Any, options: Options
    ) -> "PredictedRows":
        if not models or not all(each.arguments() for each in models):
            raise ValueError("y_pred or y_score must hold predictions; got neither.")
        if not (n_rows := count_rows(y_true, "y_true")):
            raise ValueError("y_true must have rows to evaluate on; got none.")
        columns = {"y_true": y_true, "groups": options.groups, "times": options.times}
        for each in models:
            each.check(y_true, n_rows)
            columns |= each.arguments()
        columns["sample_weight"] = options.sample_weight
        check_indices(columns, check_all=True)
        classes = None if classes is None else as_column(classes, "classes").tolist()
        target = _read_truth(y_true, models, classes, options)
        weights, X = check_weights(options.sample_weight, n_rows), np.empty((n_rows, 0))
        resampling = resample(
            "prefit",
            X,
            target,
            groups=options.groups,
            times=options.times,
            weights=weights,
            split_params={},
            random_state=0,
        )
        scorers = read_scoring(
            options.scoring, X, target, resampling.design, weighted=weights is not None
        )
        index = y_true.index if hasattr(y_true, "iloc") else None
        return cls(target, resampling, weights, scorers, classes, options, index)

    def measure(
        self, models: dict[Any, Given]
    ) -> tuple[dict[Any, Evaluation], dict[Any, str]]:
        """Return each model's report, and why any other has none."""
        design = self.resampling.design
        outputs = {}
        for name, given in models.items():
            responses, faults = given.responses(self.target, self.classes)
            outputs[name] = ModelOutputs(
                design, self.target, self.weights, responses, {}, faults
            )
        scoring = self.scoring
        has_labels = all("predict" in each.responses for each in outputs.values())
        if scoring.are_defaults and not has_labels and self.target.costs is None:
            scoring = self._ranking_first()
        evaluations, failures = {}, {}
        for name, each in outputs.items():
            title = f"{name} on {self.resampling.description}"
            about = Provenance(
                title,
                self.resampling.claim,
                self.resampling.notes,
                "prefit: the predictions were given",
                self.run,
                self.index,
            )
            try:
                found = Measured.as_asked(each, scoring)
                about = replace(about, notes=(*about.notes, *found.notes))
                evaluations[name] = Evaluation._of(
                    found, about, self.options.confidence
                )
            except Unavailable as reason:
                failures[name] = str(reason)
        return evaluations, failures

    @property
    def run(self) -> dict[str, Any]:
        design, is_weighted = self.resampling.description, self.weights is not None
        return describe_run(
            {}, None, design, "prefit", self.target.costs, weighted=is_weighted
        )

    def _ranking_first(self) -> Scoring:
        """Lead with the metrics that scores give, though they are no probabilities."""
        name = "roc_auc_ovr" if self.target.kind == "multiclass" else "roc_auc"
        area = named_scorer(name, self.target).metric
        assert area is not None
        ranking = {name: Scorer(replace(area, methods=SCORES))}
        others = {k: each for k, each in self.scoring.by_name.items() if k != name}
        return replace(self.scoring, by_name=ranking | others)


def _read_truth(
    y_true: Any, models: Sequence[Given], classes: list[Any] | None, options: Options
) -> Target:
    n_rows, pos_label, costs = count_rows(y_true), options.pos_label, options.costs
    has_scores = any(each.y_score is not None for each in models)
    classifier: bool | None
    if has_scores or any(each is not None for each in (classes, pos_label, costs)):
        classifier = True
    elif (classifier := asks_for_labels(options.scoring)) is None:
        classifier = are_classes(y_true, models, n_rows)
    known: list[Any] = [] if classes is None else [classes]
    if classifier and classes is None and not has_columns(y_true):
        labelled = (each for each in models if each.y_pred is not None)
        found = (encode_labels(each.y_pred, each.pred_name).values for each in labelled)
        # Fractions are no classes, and are refused when the predictions are read.
        known = [v for v in found if v.dtype.kind != "f" or not (v % 1).any()]
    target = read_target(
        y_true,
        n_rows,
        classifier=bool(classifier),
        known_classes=known,
        pos_label=pos_label,
        costs=costs,
        name="y_true",
    )
    labels = [] if target.classes is None else target.classes.tolist()
    if classes is not None and (len(classes) != len(labels) or {*classes} != {*labels}):
        raise ValueError(
            f"classes must list each label once, {brief_list(labels)}; got "
            f"{brief_list(classes)}. Pass the model's classes_."
        )
    return target
