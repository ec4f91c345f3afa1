"""Real fits on one split."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from itertools import groupby
from time import perf_counter
from typing import Any

import numpy as np
from sklearn import clone
from sklearn.utils import get_tags, indexable

from .._data import IntArray, count_rows, take_rows
from .._shortcuts import find_family
from .._shortcuts.agreement import ShortcutMismatch, responses_agree
from .._shortcuts.family import Ladder, size_parameter
from .held_out import Failure, SplitResult
from .job import Candidate, CrossValidation
from .sharing import Chain
from .steps import Step, join_steps


def take_inputs(estimator: Any, X: Any, rows: IntArray, train: IntArray) -> Any:
    """Take rows of ``X``; of a precomputed kernel, the train columns of those rows."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if not _is_pairwise(estimator):
        return take_rows(X, rows)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"X must be a square array or sparse matrix for a precomputed kernel; got "
            f"{type(X).__name__} of shape {shape}. Pass the kernel between all rows."
        )
    return X[np.ix_(rows, train)]


def take_params(
    params: Mapping[str, Any], rows: IntArray, n_rows: int
) -> dict[str, Any]:
    """Cut the parameters that have an entry per row."""
    return {
        name: take_rows(indexable(value)[0], rows)
        if _is_per_row(value, n_rows)
        else value
        for name, value in params.items()
    }


def refit_split(
    job: CrossValidation, split: int, chains: Sequence[Chain]
) -> Iterator[tuple[int, SplitResult]]:
    """Fit the chains on one split, and yield each model's index and outcome."""
    fold = _Fold(job, split, job.folds.train(split), job.folds.test(split))
    for _, group in groupby(chains, key=lambda chain: _step_key(chain, 0)):
        kin = list(group)
        first = (kin[0].prefix or [kin[0].last])[0].estimator
        asks = any(model.methods for chain in kin for model in chain.models.values())
        data = _Data(
            take_inputs(first, job.X, fold.train, fold.train),
            take_inputs(first, job.X, fold.test, fold.train) if asks else None,
        )
        yield from fold.fit_from(kin, data)


@dataclass(frozen=True)
class _Data:
    """Both sides after the steps fitted so far, and each model's share of the time."""

    train: Any
    # A Failure if some step could not transform the test rows; None if unwanted.
    test: Any
    fitted: tuple[Any, ...] = ()
    seconds: float = 0.0

    def copy(self) -> "_Data":
        return replace(self, train=deepcopy(self.train), test=deepcopy(self.test))


@dataclass(frozen=True)
class _Fold:
    job: CrossValidation
    split: int
    train: IntArray
    test: IntArray

    def fit_from(
        self, chains: list[Chain], data: _Data
    ) -> Iterator[tuple[int, SplitResult]]:
        """Fit the next step, which the chains share, and all that follows it."""
        depth = len(data.fitted)
        if depth == len(chains[0].prefix):
            yield from self._fit_last(chains[0], data)
            return
        indices = [index for chain in chains for index in chain.models]
        try:
            data = self._transform(chains[0].prefix[depth], data, len(indices))
        except Exception as error:
            failure = self._record(error)
            yield from ((index, SplitResult(fit_failure=failure)) for index in indices)
            return
        branches = groupby(chains, key=lambda chain: _step_key(chain, depth + 1))
        *early, final = (list(branch) for _, branch in branches)
        # A step may work in place, so only the last to need the data gets the original.
        for branch in early:
            yield from self.fit_from(branch, data.copy())
        yield from self.fit_from(final, data)

    def _transform(self, step: Step, data: _Data, n_models: int) -> _Data:
        start = perf_counter()
        transformer = clone(step.estimator)
        y, params = self._train_arguments(step)
        if hasattr(transformer, "fit_transform"):
            train = transformer.fit_transform(data.train, y, **params)
        else:
            train = transformer.fit(data.train, y, **params).transform(data.train)
        test = data.test
        if test is not None and not isinstance(test, Failure):
            test = self._attempt(transformer.transform, test)
        seconds = data.seconds + (perf_counter() - start) / n_models
        return _Data(train, test, (*data.fitted, transformer), seconds)

    def _fit_last(self, chain: Chain, data: _Data) -> Iterator[tuple[int, SplitResult]]:
        estimator = clone(chain.last.estimator)
        if chain.sizes and estimator.random_state is None:
            estimator.random_state = np.random.randint(2**31)  # noqa: NPY002
        spare = (
            (copy(estimator), data.copy()) if chain.sizes and not self.split else None
        )
        y, params = self._train_arguments(chain.last)
        targets = () if y is None and not chain.is_split else (y,)
        start = perf_counter()
        fitted = self._attempt(estimator.fit, data.train, *targets, **params)
        seconds = data.seconds + (perf_counter() - start) / len(chain.models)
        outcomes = [SplitResult(fit_time=seconds) for _ in chain.models]
        if isinstance(fitted, Failure):
            if chain.sizes:
                raise ShortcutMismatch  # A smaller ensemble might have been fitted.
            outcomes[0].fit_failure = fitted
        else:
            self._respond(chain, estimator, data, outcomes)
        if spare:
            self._check_smallest(chain, *spare, outcomes[0])
        return zip(chain.models, outcomes, strict=True)

    def _respond(
        self, chain: Chain, estimator: Any, data: _Data, outcomes: list[SplitResult]
    ) -> None:
        start = perf_counter()
        model = next(iter(chain.models.values()))
        methods = choose_methods(model, estimator)
        for method in methods:
            X = data.test if method == methods[-1] else deepcopy(data.test)
            answers = X
            if not isinstance(X, Failure):
                answers = self._attempt(_ask, estimator, method, X, chain.sizes)
            for position, outcome in enumerate(outcomes):
                if isinstance(answers, Failure):
                    outcome.response_failures[method] = answers
                else:
                    outcome.responses[method] = answers[position]
        if model.inspect:
            steps = [*data.fitted, estimator]
            whole = join_steps(model, steps) if chain.is_split else estimator
            found = self._attempt(model.inspect, whole, self.train, self.test)
            if isinstance(found, Failure):
                outcomes[0].response_failures["inspect"] = found
            else:
                outcomes[0].inspected = found
        for outcome in outcomes:
            outcome.classes = getattr(estimator, "classes_", None)
            outcome.response_time = (perf_counter() - start) / len(outcomes)

    def _check_smallest(
        self, chain: Chain, unfitted: Any, data: _Data, read: SplitResult
    ) -> None:
        setattr(unfitted, size_parameter(unfitted), chain.sizes[0])
        model = next(iter(chain.models.values()))
        alone = Chain({0: model}, [], replace(chain.last, estimator=unfitted))
        ((_, real),) = self._fit_last(alone, data)
        if not responses_agree(read.responses, real.responses):
            raise ShortcutMismatch

    def _train_arguments(self, step: Step) -> tuple[Any, dict[str, Any]]:
        n_rows = self.job.folds.n_rows
        params = take_params(step.fit_params, self.train, n_rows)
        return take_rows(self.job.y, self.train), params

    def _attempt(self, call: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return call(*args, **kwargs)
        except Exception as error:
            return self._record(error)

    def _record(self, error: Exception) -> Failure:
        # A worker that a model's own n_jobs lost says nothing about the model.
        if self.job.raise_errors or isinstance(error, BrokenExecutor):
            raise error
        return Failure.of(error)


def choose_methods(model: Candidate, estimator: Any) -> list[str]:
    """Pick the first method that the estimator has from each list of alternatives."""
    chosen = (
        next((name for name in options if hasattr(estimator, name)), options[-1])
        for options in model.methods
    )
    return list(dict.fromkeys(chosen))


def _ask(estimator: Any, method: str, X: Any, sizes: list[int]) -> list[Any]:
    respond = getattr(estimator, method)
    ladder = find_family(estimator) if sizes else None
    if not isinstance(ladder, Ladder):
        return [respond(X)]
    distinct = sorted(set(sizes))
    by_size = dict(
        zip(distinct, ladder.read(estimator, method, X, distinct), strict=True)
    )
    return [by_size[size] for size in sizes]


def _step_key(chain: Chain, depth: int) -> Any:
    return chain.prefix_keys[depth] if depth < len(chain.prefix) else (id(chain),)


def _is_pairwise(estimator: Any) -> bool:
    return (
        hasattr(estimator, "__sklearn_tags__")
        and get_tags(estimator).input_tags.pairwise
    )


def _is_per_row(value: Any, n_rows: int) -> bool:
    try:
        return count_rows(value) == n_rows
    except TypeError:
        return False
