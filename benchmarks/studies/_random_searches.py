"""The models and steps of the parity study whose shortcuts need several candidates."""

from functools import partial

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, SelectPercentile, f_regression
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, SVR
from xgboost import XGBClassifier, XGBRegressor

_ROUNDS = {
    "n_estimators": [1, 3, 8],
    "colsample_bytree": [1.0, 0.4],
    "subsample": [1.0, 0.7],
    "learning_rate": [0.1, 0.6],
    "random_state": [None, 1],
    "n_jobs": [1],
}
_LIGHTGBM = {
    **_ROUNDS,
    "boosting_type": ["gbdt", "gbdt", "gbdt", "dart"],
    "min_child_samples": [2, 20],
    "min_split_gain": [0.0, 0.0, 3.0],
    "subsample_freq": [0, 1, 2],
    "verbose": [-1],
}
_XGBOOST = {**_ROUNDS, "gamma": [0, 3], "tree_method": ["hist", "exact", "approx"]}
_MACHINE = {
    "C": [0.03, 1, 10, 300],
    "gamma": ["scale", "scale", "auto", 1e-3, 0.3, 30],
    "shrinking": [True, False],
    "max_iter": [20_000],
}
_KERNEL_RIDGE = {
    "alpha": [1e-10, 1e-5, 0.01, 1, 1e4],
    "kernel": ["rbf", "rbf", "linear", "poly", "laplacian", "cosine"],
    "gamma": [None, 1e-3, 0.3, 30],
    "degree": [2, 3],
    "coef0": [0, 1],
}

# The first parameter of each model is the one that a search varies.
SEARCHED_MODELS = [
    (LGBMClassifier, _LIGHTGBM),
    (LGBMRegressor, _LIGHTGBM),
    (XGBClassifier, _XGBOOST),
    (XGBRegressor, _XGBOOST),
    *[(SVC, {**_MACHINE, "class_weight": [None, "balanced"]})] * 2,
    (SVR, {**_MACHINE, "epsilon": [0.0, 0.1, 2.0]}),
    *[(KernelRidge, _KERNEL_RIDGE)] * 3,
    (PLSRegression, {"n_components": [1, 2, 3], "scale": [True, False]}),
    (PLSRegression, {"n_components": [1, 2, 3, 4, 5]}),
]
_COMPONENTS = "n_components", [1, 2, 3]
# A step, the parameter that a search varies, and its values.
SEARCHED_STEPS = [
    (PCA(), *_COMPONENTS),
    (PCA(whiten=True, svd_solver="full"), *_COMPONENTS),
    (PCA(svd_solver="covariance_eigh"), *_COMPONENTS),
    (SelectKBest(), "k", [1, 2, 4]),
    (
        SelectPercentile(partial(f_regression, center=False)),
        "percentile",
        [30, 60, 100],
    ),
]
