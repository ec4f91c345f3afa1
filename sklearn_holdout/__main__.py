"""A tour of the package, computed live: ``python -m sklearn_holdout``."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from . import problems
from ._model_selection import cross_val_score
from ._reports import compare_estimators
from ._splitters import LeaveOneOut, StratifiedHoldout


def _pipelines() -> dict[str, Any]:
    models = {
        "logistic": LogisticRegression(),
        "neighbours": KNeighborsClassifier(),
        "tree": DecisionTreeClassifier(random_state=0),
    }
    return {name: make_pipeline(StandardScaler(), m) for name, m in models.items()}


def _rank_against_the_best_possible() -> None:
    print("1. How far from the best possible? Fitted on 1,000 rows of 'waveform'.\n")
    problem = problems.waveform()
    X, y = problem.sample(1000, random_state=0)
    fitted = {name: model.fit(X, y) for name, model in _pipelines().items()}
    print(compare_estimators(fitted, bayes=problem))


def _rank_on_real_data(X: Any, y: Any) -> None:
    print("\n2. How sure can you be? The breast cancer data.\n")
    holdouts = StratifiedHoldout(0.3, n_repeats=100, random_state=0)
    scores = cross_val_score(_pipelines()["logistic"], X, y, cv=holdouts)
    print(
        f"One 70/30 holdout gives the logistic model an accuracy from "
        f"{scores.min():.3f} to {scores.max():.3f},\nby the luck of the seed "
        f"({len(scores)} draws). Cross-validation gives an interval:\n"
    )
    print(compare_estimators(_pipelines(), X, y))


def _leave_one_out(X: Any, y: Any) -> None:
    print(f"\n3. Leave-one-out for linear discriminant analysis: {len(y)} folds.\n")

    def run(name: str, score: Callable[..., Any]) -> tuple[Any, float]:
        start = perf_counter()
        scores = score(LinearDiscriminantAnalysis(), X, y, cv=LeaveOneOut())
        seconds = perf_counter() - start
        print(f"{name:<26}accuracy {scores.mean():.4f} in {seconds * 1e3:>7,.1f} ms")
        return scores, seconds

    refitted, slow = run("scikit-learn, refitting", model_selection.cross_val_score)
    ours, quick = run("the shortcut", cross_val_score)
    print(
        f"\n{np.sum(ours == refitted)} of {len(y)} folds agree, "
        f"{slow / quick:.0f} times sooner."
    )


def main() -> None:
    """Print the tour."""
    X, y = load_breast_cancer(return_X_y=True)
    _rank_against_the_best_possible()
    _rank_on_real_data(X, y)
    _leave_one_out(X, y)


if __name__ == "__main__":
    main()
