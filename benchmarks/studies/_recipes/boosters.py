"""Tuning and early stopping, as LightGBM and XGBoost teach them."""

import lightgbm
import numpy as np
import xgboost
from scipy.stats import randint, uniform

from . import customers, diabetes, iris, rare_class

LIBRARY = "LightGBM and XGBoost"
QUIET = {"verbose": -1, "n_jobs": 1}
GRID = {"n_estimators": [3, 6, 12], "learning_rate": [0.1, 0.5]}


def lightgbm_grid(lib):
    search = lib.GridSearchCV(lightgbm.LGBMRegressor(**QUIET), GRID, cv=3)
    return search.fit(*diabetes()), search.best_estimator_.feature_importances_


def lightgbm_categories(lib):
    X, y = customers()
    model = lightgbm.LGBMClassifier(class_weight="balanced", **QUIET)
    search = lib.GridSearchCV(model, GRID, cv=3, scoring="roc_auc")
    return search.fit(X.astype({"city": "category"}), y, categorical_feature=["city"])


def lightgbm_early_stopping(lib):
    X, X_val, y, y_val = lib.train_test_split(*rare_class(), random_state=0)
    stop = lightgbm.early_stopping(2, verbose=False)
    search = lib.GridSearchCV(lightgbm.LGBMClassifier(**QUIET), GRID, cv=3)
    return search.fit(X, y, eval_set=[(X_val, y_val)], callbacks=[stop])


def lightgbm_own_loop(lib):
    settings = {"objective": "regression", **QUIET}
    return [
        lightgbm.cv(settings, lightgbm.Dataset(*diabetes()), 3, folds=cv)
        for cv in (lib.KFold(3), lib.TimeSeriesSplit(2))
    ]


def xgboost_grid(lib):
    model = xgboost.XGBClassifier(subsample=0.8, n_jobs=1)
    search = lib.GridSearchCV(model, GRID, cv=3, scoring="neg_log_loss")
    return search.fit(*iris())


def xgboost_random_search(lib):
    space = {"n_estimators": randint(3, 9), "colsample_bytree": uniform(0.5, 0.5)}
    model = xgboost.XGBRegressor(n_jobs=1)
    search = lib.RandomizedSearchCV(model, space, n_iter=3, cv=3, random_state=0)
    return search.set_params(return_train_score=True).fit(*diabetes())


def xgboost_categories(lib):
    X, y = customers()
    model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
    X, y = X.astype({"city": "category"}), y == "leaves"
    return lib.cross_val_predict(model, X, y, cv=3, method="predict_proba")


def xgboost_early_stopping(lib):
    X, X_val, y, y_val = lib.train_test_split(*diabetes(), random_state=0)
    model = xgboost.XGBRegressor(early_stopping_rounds=2, n_jobs=1)
    search = lib.GridSearchCV(model, GRID, cv=3)
    return search.fit(X, y, eval_set=[(X_val, y_val)], verbose=False)


def xgboost_own_loop(lib):
    X, y = rare_class()
    rows = xgboost.DMatrix(X, y, weight=np.where(y, 2, 1))
    settings = {"objective": "binary:logistic", "nthread": 1}
    return xgboost.cv(settings, rows, 3, folds=lib.StratifiedKFold(3))
