"""Objectives for a study, as Optuna teaches them."""

import optuna
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

from . import diabetes, iris

LIBRARY = "Optuna"


def _trials(objective, **options):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(n_startup_trials=3, seed=0)
    study = optuna.create_study(sampler=sampler, **options)
    study.optimize(objective, n_trials=6)
    return [(trial.params, trial.values, trial.state.name) for trial in study.trials]


def choice_of_model(lib):
    def objective(trial):
        if trial.suggest_categorical("model", ["svm", "forest"]) == "svm":
            model = SVC(C=trial.suggest_float("C", 1e-3, 1e3, log=True))
        else:
            depth = trial.suggest_int("depth", 1, 8)
            model = RandomForestClassifier(3, max_depth=depth, random_state=0)
        return lib.cross_val_score(model, *iris(), cv=3).mean()

    return _trials(objective, direction="maximize")


def two_objectives(lib):
    def objective(trial):
        model = Ridge(trial.suggest_float("alpha", 1e-3, 10, log=True))
        scores = lib.cross_validate(model, *diabetes(), scoring=["r2", "neg_max_error"])
        return scores["test_r2"].mean(), scores["test_neg_max_error"].mean()

    return _trials(objective, directions=["maximize", "maximize"])


def pruning_fold_by_fold(lib):
    X, y = diabetes()

    def objective(trial):
        model, total = Ridge(trial.suggest_float("alpha", 1e-3, 10, log=True)), 0
        for step, split in enumerate(lib.KFold(shuffle=True, random_state=0).split(X)):
            total += lib.cross_val_score(model, X, y, cv=[split])[0]
            trial.report(total, step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return total

    pruner = optuna.pruners.MedianPruner(n_startup_trials=1)
    return _trials(objective, direction="maximize", pruner=pruner)
