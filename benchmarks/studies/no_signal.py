"""How often a report claims to beat chance on data in which nothing can be predicted.

Each kind of data meets each design that suits it, and three learners: one that
memorises, one that is heavily regularised, and one that weighs classes. The groups and
times that a user would know of are passed; copies and date indices are not pointed out.
"""

import warnings
from collections import Counter
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn import config_context, model_selection
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.svm import SVC
from tabulate import tabulate

import sklearn_holdout as holdout

RUNS = 100
TARGET = 0.08
COLUMNS = 20


class Nearest(RegressorMixin, BaseEstimator):
    """One nearest neighbour, without the cost of scikit-learn's checks."""

    def fit(self, X, y):
        self.X_, self.y_ = np.asarray(X), y
        return self

    def predict(self, X):
        return self.y_[cdist(np.asarray(X), self.X_).argmin(axis=1)]


class Shrunk(RegressorMixin, BaseEstimator):
    """Ridge in the limit of a large penalty: nearly the mean."""

    def fit(self, X, y):
        X = np.asarray(X)
        self.mean_, self.centre_ = y.mean(), X.mean(axis=0)
        self.coef_ = 1e-3 * (y - self.mean_) @ (X - self.centre_) / len(y)
        return self

    def predict(self, X):
        return self.mean_ + (np.asarray(X) - self.centre_) @ self.coef_


class Rounded(ClassifierMixin, BaseEstimator):
    """A regressor of the labels 0 and 1, as a classifier."""

    def __init__(self, kind):
        self.kind = kind

    def fit(self, X, y):
        self.classes_, self.model_ = np.arange(2), self.kind().fit(X, y)
        return self

    def decision_function(self, X):
        return self.model_.predict(X) - 0.5

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


CLASSIFIERS = {
    "memorises": Rounded(Nearest),
    "regularised": Rounded(Shrunk),
    "weighs classes": SVC(C=0.1, class_weight="balanced"),
}
REGRESSORS = {"memorises": Nearest(), "regularised": Shrunk()}


class Sample(NamedTuple):
    """Data, what the user passes with them, and the accuracy of the best constant."""

    X: np.ndarray
    y: np.ndarray
    known: dict = {}  # noqa: RUF012
    chance: float = 0.5


def _noise(rng, n_rows):
    return rng.randn(n_rows, COLUMNS)


def _walk(rng, n_rows, *shape):
    return rng.randn(n_rows, *shape).cumsum(axis=0)


def coin_flips(rng):
    return Sample(_noise(rng, 50), rng.randint(2, size=50))


def small_sorted(rng):
    return Sample(_noise(rng, 30), np.repeat([0, 1], 15))


def balanced(rng):
    return Sample(_noise(rng, 120), rng.permutation(120) % 2)


def rare_class(rng):
    return Sample(_noise(rng, 60), rng.permutation(60) < 6, chance=0.9)


def copies(rng):
    y = np.tile(rng.randint(2, size=30), 2) ^ (rng.rand(60) < 0.04)
    return Sample(np.tile(_noise(rng, 30), (2, 1)), y)


def oversampled(rng):
    rows = np.r_[np.arange(40), rng.randint(10, size=20)]
    return Sample(_noise(rng, 40)[rows], rows < 10)


def replicates(rng):
    y = np.tile(rng.randn(30), 2) + 0.3 * rng.randn(60)
    return Sample(np.tile(_noise(rng, 30), (2, 1)), y)


def _subjects(rng, labels, spread):
    groups, visits = np.divmod(np.arange(6 * len(labels)), 6)
    X = _noise(rng, len(labels))[groups] + spread * _noise(rng, len(groups))
    return X, labels[groups], groups, visits


def patients(rng):
    X, y, groups, _ = _subjects(rng, rng.randint(2, size=20), 0.05)
    return Sample(X, y, {"groups": groups})


def few_subjects(rng):
    X, y, groups, _ = _subjects(rng, np.arange(12) % 2, 10)
    return Sample(X, y, {"groups": groups})


def panel(rng):
    X, y, groups, visits = _subjects(rng, rng.randint(2, size=30), 0.05)
    return Sample(X, y, {"groups": groups, "times": visits})


def trend(rng):
    days = rng.permutation(120)
    y = days / 10 + rng.randn(120)
    return Sample(_noise(rng, 120), y, {"times": days})


def dated_walks(rng):
    days = pd.date_range("2024-01-01", periods=120)
    return Sample(pd.DataFrame(_walk(rng, 120, 3), days)[::-1], _walk(rng, 120)[::-1])


def dated_spells(rng):
    days = pd.date_range("2024-01-01", periods=120)
    y = np.r_[0, 1, rng.randint(2, size=22)].repeat(5)
    return Sample(pd.DataFrame(_walk(rng, 120, 3), days), y)


# Each takes a seed, and gives cv.
ROW_DESIGNS = {
    "default": lambda seed: None,
    "5 folds": lambda seed: 5,
    "10 stratified folds": lambda seed: holdout.StratifiedKFold(10, random_state=seed),
    "10 shuffled folds": lambda seed: holdout.KFold(10, random_state=seed),
    "15 shuffled folds": lambda seed: holdout.KFold(15, random_state=seed),
    "3 folds in order": lambda seed: holdout.KFold(3),
    "holdout": lambda seed: holdout.Holdout(0.3, random_state=seed),
    "10 holdouts": lambda seed: model_selection.ShuffleSplit(random_state=seed),
    "leave-one-out": lambda seed: holdout.LeaveOneOut(),
}
GROUP_DESIGNS = {
    "default": lambda seed: None,
    "5 folds": lambda seed: 5,
    "5 plain folds": lambda seed: holdout.GroupKFold(random_state=seed),
    "holdout": lambda seed: holdout.GroupHoldout(0.3, random_state=seed),
    "leave-one-out": lambda seed: model_selection.LeaveOneGroupOut(),
}
TIME_DESIGNS = {
    "default": lambda seed: None,
    "holdout": lambda seed: holdout.TimeSeriesSplit(1, test_size=0.3),
    "20 short windows": lambda seed: holdout.TimeSeriesSplit(
        20, test_size=4, max_train_size=30
    ),
}
PANEL_DESIGNS = {
    "default": lambda seed: None,
    "holdout": lambda seed: holdout.TimeSeriesSplit(1, new_groups=True),
}
SETTINGS = [
    (draw, name, design)
    for draws, designs in [
        ((coin_flips, small_sorted, rare_class), ROW_DESIGNS),
        ((copies, oversampled, replicates), ROW_DESIGNS),
        ((balanced,), {k: v for k, v in ROW_DESIGNS.items() if "shuffled" in k}),
        ((patients, few_subjects), GROUP_DESIGNS),
        ((panel,), PANEL_DESIGNS),
        ((trend, dated_walks, dated_spells), TIME_DESIGNS),
    ]
    for draw in draws
    for name, design in designs.items()
]


def claims_of(report, chance):
    """Name what a report claims to beat."""
    floors = {"accuracy": chance, "balanced_accuracy": 0.5, "roc_auc": 0.5, "r2": 0}
    beaten = [k for k, found in report.metrics.items() if found.low > floors[k]]
    return beaten + ["baseline"] * report.beats_baseline


def count_claims(draw, name, design, n_runs):
    """Count the runs by learner and by claim, or by "report" for all that gave one."""
    rng = np.random.RandomState(crc32(f"{draw.__name__} {name}".encode()))
    counts = Counter()
    for seed in range(n_runs):
        X, y, known, chance = draw(rng)
        models, scoring = REGRESSORS, ["r2"]
        if y.dtype.kind != "f":
            y, models = y.astype(int), CLASSIFIERS
            scoring = ["accuracy", "balanced_accuracy", "roc_auc"]
            if name == "leave-one-out":
                scoring.remove("roc_auc")
        try:
            result = holdout.compare_estimators(
                models,
                X,
                y,
                cv=design(seed),
                scoring=scoring,
                random_state=seed,
                progress=False,
                **known,
            )
        except ValueError:  # Such as a test set of one class, which has no AUC.
            continue
        for learner, report in result.evaluations.items():
            claims = ["report", *claims_of(report, chance)]
            counts.update((learner, claim) for claim in claims)
    return counts


def worst_claim(counts, learner):
    """Return the share of a learner's reports that make its commonest claim."""
    made = (
        n for (who, what), n in counts.items() if who == learner and what != "report"
    )
    return max(made, default=0) / counts[learner, "report"]


def main():
    rows, rates = [], []
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", UserWarning)
        for draw, name, design in SETTINGS:
            counts = count_claims(draw, name, design, RUNS)
            found = {
                k: worst_claim(counts, k) for k in CLASSIFIERS if counts[k, "report"]
            }
            rates += found.values()
            cells = [f"{found[k]:.0%}" if k in found else "-" for k in CLASSIFIERS]
            n_reports = counts["memorises", "report"]
            rows.append([draw.__name__.replace("_", " "), name, n_reports, *cells])
    print(tabulate(rows, ["Data", "Design", "Reports", *CLASSIFIERS], "rst"))
    print(
        f"\n{len(rates)} settings: mean {np.mean(rates):.1%}, worst {max(rates):.0%}, "
        f"{sum(rate > TARGET for rate in rates)} above {TARGET:.0%}."
    )
