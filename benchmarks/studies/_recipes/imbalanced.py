"""Resampling inside the folds, as imbalanced-learn teaches it."""

from imblearn import FunctionSampler
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.metrics import geometric_mean_score
from imblearn.model_selection import InstanceHardnessCV
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import make_scorer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from . import customers, rare_class

LIBRARY = "imbalanced-learn"
MODEL = make_pipeline(StandardScaler(), SMOTE(random_state=0), LogisticRegression())


def oversampling_in_a_pipeline(lib):
    cv = lib.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    scoring = ["balanced_accuracy", "roc_auc", "average_precision"]
    return lib.cross_validate(
        MODEL, *rare_class(), cv=cv, scoring=scoring, return_train_score=True
    )


def search_over_the_sampler(lib):
    grid = {
        "smote": [SMOTE(random_state=0), RandomUnderSampler(random_state=0), None],
        "logisticregression__C": [0.01, 1],
    }
    scoring = make_scorer(geometric_mean_score)
    return lib.GridSearchCV(MODEL, grid, scoring=scoring, cv=3).fit(*rare_class())


def curve_over_neighbours(lib):
    values = {"param_name": "smote__k_neighbors", "param_range": range(1, 4)}
    return lib.validation_curve(MODEL, *rare_class(), cv=3, scoring="f1", **values)


def sampler_on_text_columns(lib):
    X, y = customers()
    sampler = RandomOverSampler(random_state=0)
    model = make_pipeline(sampler, OneHotEncoder(), RidgeClassifier())
    return lib.cross_val_predict(model, X[["city", "plan"]], y)


def rejection_of_outliers(lib):
    def inliers(X, y):
        return X[abs(X[:, 0]) < 1], y[abs(X[:, 0]) < 1]

    model = make_pipeline(FunctionSampler(func=inliers), RidgeClassifier())
    return lib.permutation_test_score(model, *rare_class(), cv=3, n_permutations=5)


def balanced_forest(lib):
    forest = BalancedRandomForestClassifier(random_state=0)
    search = lib.GridSearchCV(forest, {"n_estimators": [2, 4, 6]}, cv=3)
    return search.fit(*rare_class())


def folds_by_hardness(lib):
    cv = InstanceHardnessCV(LogisticRegression(), n_splits=3)
    return lib.cross_val_score(MODEL, *rare_class(), cv=cv, scoring="average_precision")
