"""Random calls of the public functions, against the same calls in scikit-learn."""

import warnings
from collections import Counter, defaultdict
from contextlib import contextmanager
from unittest import mock

import numpy as np
from sklearn import model_selection
from tabulate import tabulate

import sklearn_holdout
from sklearn_holdout._engine import Run

from ._random_cases import draw_case

TOLERANCE = 1e-8
COLUMNS = ("cases", "both refused", "shortcuts", "caught by a check", "disagreements")


# Seed 2854 draws a problem on which scikit-learn's own fits take minutes and 8 GB.
def main(seeds=range(2800)):
    counts = defaultdict(Counter)
    for seed in seeds:
        case = draw_case(seed)
        with warnings.catch_warnings(action="ignore"):
            theirs = run(case, model_selection)
            with watching_engines() as engines:
                ours = run(case, sklearn_holdout)
        fault = find_disagreement(ours, theirs)
        was_caught = any("disagreed" in engine for engine in engines)
        if fault or was_caught:
            print(f"seed {seed}: {fault or 'caught'}: {case.description}", flush=True)
        refused = isinstance(ours, Exception)
        took_shortcut = any(engine.startswith("shortcut") for engine in engines)
        flags = (
            True,
            refused and not fault,
            took_shortcut and not refused,
            was_caught,
            fault,
        )
        for row in (case.family, "all"):
            counts[row].update(
                name for name, flag in zip(COLUMNS, flags, strict=True) if flag
            )
    rows = [[name, *(counts[name][c] for c in COLUMNS)] for name in sorted(counts)]
    print(tabulate(rows, ["model", *COLUMNS]))


@contextmanager
def watching_engines():
    """Collect how each model was run, which only a search tells in public."""
    engines, fit_pending = [], Run.fit_pending

    def watched(self, *args, **kwargs):
        fit_pending(self, *args, **kwargs)
        engines.extend(result.engine for result in self.results)

    with mock.patch.object(Run, "fit_pending", watched):
        yield engines


def run(case, library):
    """Return a call's results by name, or its error."""
    function = getattr(library, case.function)
    try:
        if case.function.endswith("SearchCV"):
            search = function(**case.arguments, refit=False)
            results = search.fit(case.X, case.y, **case.fit_params).cv_results_
            if np.isnan(results["mean_test_score"]).all():
                raise ValueError("No candidate has a score, which only we refuse.")
        else:
            results = function(
                **case.arguments, X=case.X, y=case.y, params=case.fit_params
            )
    except Exception as error:
        return error
    if not isinstance(results, dict):
        return {"result": results}
    return {
        name: values
        for name, values in results.items()
        if "test_" in name or "train_" in name
    }


def find_disagreement(ours, theirs):
    """Describe the first difference, if there is one."""
    if isinstance(ours, Exception) or isinstance(theirs, Exception):
        if isinstance(ours, Exception) and isinstance(theirs, Exception):
            return None
        return f"only one side failed: {ours!r:.100} against {theirs!r:.100}"
    if ours.keys() != theirs.keys():
        return "the keys differ"
    splits = [values for name, values in theirs.items() if name.startswith("split")]
    for name, expected in theirs.items():
        found = ours[name]
        if found.shape != expected.shape or found.dtype.kind != expected.dtype.kind:
            return f"{name} is {found.dtype}{found.shape}"
        if name.startswith("rank"):
            agrees = _ranks_agree(found, expected, theirs["mean_test_score"])
        elif expected.dtype.kind == "f":
            atol = TOLERANCE * _scale(splits or expected)
            agrees = np.allclose(found, expected, rtol=0, atol=atol, equal_nan=True)
        else:
            agrees = np.array_equal(found, expected)
        if not agrees and expected.dtype.kind == "f":
            return f"{name} is off by {np.nanmax(np.abs(found - expected)):.1e}"
        if not agrees:
            return f"{name} differs"
    return None


def _scale(values):
    """A score near 0, such as a perfect model's loss, still has the scale of 1."""
    return max(1.0, np.abs(values).max(where=np.isfinite(values), initial=0))


def _ranks_agree(found, expected, means):
    """Only candidates whose means differ by rounding alone may change places."""
    gaps = np.abs(means - means[:, None])
    is_close = (gaps > 0) & (gaps <= 1e-12 * _scale(means))
    ours, theirs = (np.sign(ranks - ranks[:, None]) for ranks in (found, expected))
    return np.all((ours == theirs) | is_close)
