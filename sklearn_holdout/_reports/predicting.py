"""A report's models are run by the engine, on rebalanced splits if they need them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from .._data import IntArray, Seed
from .._data.limits import are_too_many, check_splits
from .._engine import (
    Candidate,
    CrossValidation,
    HeldOutPredictions,
    predict_held_out,
    predict_prefit,
)
from .._meta_estimators import select_fitted_columns
from .._metrics import LABELS
from .._render import progress_bar
from .._splitters.splits import Splits
from .arguments import Options
from .design import ClassShift
from .fitting import Setting

# Is told how many more of the models' splits are done.
Advance = Callable[[int], object] | None

_SHIFT = "holding out rows shifts the classes in train enough to decide its predictions"


class Predicted(NamedTuple):
    """One model's held-out predictions.

    Attributes
    ----------
    held_out : HeldOutPredictions
    notes : tuple of str
        A clause, if the train sets were rebalanced.
    refusal : str or None
        A clause, if they should have been and could not.
    """

    held_out: HeldOutPredictions
    notes: tuple[str, ...] = ()
    refusal: str | None = None


def predict_models(
    models: Sequence[Candidate],
    setting: Setting,
    options: Options,
    *,
    raise_errors: bool,
) -> list[Predicted]:
    """Return each model's predictions for the test rows of the report's splits."""
    splits, shift = setting.resampling.splits, setting.resampling.class_shift
    cv = CrossValidation(
        setting.X,
        setting.target.y,
        splits,
        save_work=options.engine == "auto",
        allow_near_optimum=True,
        raise_errors=raise_errors,
        n_jobs=options.n_jobs,
    )
    with progress_bar(len(models) * splits.n_splits, options.progress) as advance:
        if setting.prefit:
            return [Predicted(_ask_fitted(cv, model, advance)) for model in models]
        if shift is None:
            return list(map(Predicted, _cross_validate(cv, models, advance)))
        return _allow_for_shift(cv, models, shift, options.random_state, advance)


def _ask_fitted(
    cv: CrossValidation, model: Candidate, advance: Advance
) -> HeldOutPredictions:
    X = select_fitted_columns(model.estimator, cv.X)
    held_out = predict_prefit(replace(cv, X=X), model)
    if advance:
        advance(1)
    return held_out


def _cross_validate(
    cv: CrossValidation, models: Sequence[Candidate], advance: Advance
) -> list[HeldOutPredictions]:
    def check_refits(n_refits: int) -> None:
        """Refuse a leave-one-out of which shortcuts leave too much to refit."""
        if are_too_many(n_refits, cv.splits.n_rows):
            check_splits(cv.splits.n_splits, cv.splits.n_rows, "refit")

    return predict_held_out(cv, models, advance, check_refits)


def _allow_for_shift(
    cv: CrossValidation,
    models: Sequence[Candidate],
    shift: ClassShift,
    seed: Seed,
    advance: Advance,
) -> list[Predicted]:
    """Run the models that the class shift decides on rebalanced splits."""
    results: dict[int, Predicted] = {}

    def labels_of(held_out: HeldOutPredictions) -> IntArray | None:
        return held_out.stack(LABELS, shift.classes.values)

    def probe(splits: Splits, positions: Sequence[int]) -> list[IntArray | None]:
        asked = [
            Candidate(models[at].estimator, (LABELS,), models[at].fit_params)
            for at in positions
        ]
        found = predict_held_out(replace(cv, splits=splits, raise_errors=False), asked)
        return list(map(labels_of, found))

    def run(positions: list[int], splits: Splits, *notes: str) -> None:
        # A model that runs again has been counted in the progress already.
        counted = advance if results.keys().isdisjoint(positions) else None
        chosen = [models[at] for at in positions]
        found = _cross_validate(replace(cv, splits=splits), chosen, counted)
        for at, held_out in zip(positions, found, strict=True):
            results[at] = Predicted(held_out, notes)

    everyone = suspects = list(range(len(models)))
    # With larger test sets, the plain predictions clear most models at no cost.
    if not shift.leaves_one_out:
        run(everyone, cv.splits)
        labels = (labels_of(results[at].held_out) for at in everyone)
        suspects = [at for at, found in enumerate(labels) if shift.may_explain(found)]
    shifted = shift.decides(suspects, probe, seed) if suspects else []
    if rebalanced := shift.rebalanced(seed) if shifted else None:
        run(shifted, rebalanced, f"{_SHIFT}, so its train sets were rebalanced")
    run([at for at in everyone if at not in results], cv.splits)
    for at in [] if rebalanced else shifted:
        refusal = f"{_SHIFT}. Leave cv out, or use a stratified splitter"
        results[at] = results[at]._replace(refusal=refusal)
    return [results[at] for at in everyone]
