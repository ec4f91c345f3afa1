"""What scikit-learn's user guide and gallery do with ``model_selection``."""

import pickle

import numpy as np
import pandas as pd
from scipy.stats import loguniform, randint
from sklearn import (
    calibration,
    cluster,
    compose,
    config_context,
    decomposition,
    ensemble,
    feature_selection,
    impute,
    linear_model,
    metrics,
    multiclass,
    neighbors,
    preprocessing,
    svm,
)
from sklearn.covariance import ShrunkCovariance
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier

from . import customers, diabetes, iris, patients, rare_class, reviews

LIBRARY = "scikit-learn"
LOGISTIC, RIDGE = linear_model.LogisticRegression(), linear_model.Ridge()
TREE = DecisionTreeClassifier(random_state=0)
SVM_GRID = {"C": [0.1, 1, 10], "gamma": [0.01, 0.1]}


def holdout_of_a_frame(lib):
    return lib.train_test_split(*customers(), test_size=0.4, random_state=0)


def stratified_holdout(lib):
    """With stratify, the same seed gives other rows."""
    X, y = rare_class()
    return lib.train_test_split(X, y, stratify=y, random_state=0)


def seeded_splitters(lib):
    splitters = [
        lib.KFold(4, shuffle=True, random_state=np.random.RandomState(0)),
        lib.StratifiedKFold(3, shuffle=True, random_state=0),
        lib.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        lib.StratifiedShuffleSplit(2, random_state=0),
        lib.PredefinedSplit(np.arange(150) % 3 - 1),
        lib.TimeSeriesSplit(3, gap=5, max_train_size=40, test_size=10),
    ]
    return [list(cv.split(*iris())) for cv in splitters]


def group_folds(lib):
    """Group folds are balanced otherwise."""
    X, y, groups = patients()
    return lib.cross_val_score(TREE, X, y, groups=groups, cv=lib.GroupKFold(4))


def groups_with_default_folds(lib):
    """Groups with a number of folds are kept whole, not ignored."""
    X, y, groups = patients()
    return lib.cross_val_score(TREE, X, y, groups=groups, cv=4)


def leave_groups_out(lib):
    X, y, groups = patients()
    return [
        lib.cross_val_score(LOGISTIC, X, y, groups=groups % 4, cv=cv)
        for cv in (lib.LeaveOneGroupOut(), lib.LeavePGroupsOut(2))
    ]


def folds_from_a_generator(lib):
    folds = ((np.arange(k, 150, 3), np.arange(k + 1, 150, 3)) for k in range(2))
    return lib.cross_val_score(svm.SVC(), *iris(), cv=folds, scoring="f1_macro")


def several_metrics_and_the_models(lib):
    recall = metrics.make_scorer(metrics.recall_score, average="macro")
    scoring = {"precision": "precision_macro", "recall": recall, "loss": "neg_log_loss"}
    wanted = dict.fromkeys(["return_estimator", "return_indices"], True)
    results = lib.cross_validate(LOGISTIC, *iris(), scoring=scoring, **wanted)
    return results | {"estimator": [model.coef_ for model in results["estimator"]]}


def scorer_that_returns_a_dict(lib):
    """Scores are floats, also where the scorer returns integers."""

    def cells(model, X, y):
        counts = metrics.confusion_matrix(y, model.predict(X)).ravel()
        return dict(zip(["tn", "fp", "fn", "tp"], counts, strict=True))

    return lib.cross_validate(svm.LinearSVC(), *rare_class(), scoring=cells)


def held_out_predictions(lib):
    methods = "predict", "predict_proba", "decision_function", "predict_log_proba"
    return [lib.cross_val_predict(LOGISTIC, *iris(), method=name) for name in methods]


def leave_one_out_error(lib):
    """On folds of one row, a metric that is no mean over rows is an error."""
    how = {"cv": lib.LeaveOneOut(), "scoring": "neg_root_mean_squared_error"}
    return lib.cross_val_score(RIDGE, *diabetes(), **how)


def mixed_columns(lib):
    numbers = make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore")
    columns = compose.ColumnTransformer(
        [("num", numbers, ["age", "visits"]), ("cat", encoder, ["city", "plan"])]
    )
    model = Pipeline([("columns", columns), ("model", LOGISTIC)])
    grid = {
        "columns__num__simpleimputer__strategy": ["mean", "median"],
        "model__C": [0.1, 1, 10],
    }
    X, y = customers()
    search = pickle.loads(pickle.dumps(lib.GridSearchCV(model, grid).fit(X, y)))
    return search, search.predict(X), search.feature_names_in_, search.score(X, y)


def target_encoding(lib):
    encoder = preprocessing.TargetEncoder(cv=lib.KFold(3, shuffle=True, random_state=0))
    X, y = customers()
    model = make_pipeline(encoder, LOGISTIC)
    return lib.cross_validate(model, X[["city", "plan"]], y, return_train_score=True)


def text_pipeline(lib):
    model = Pipeline([("words", TfidfVectorizer()), ("model", MultinomialNB())])
    grid = {
        "words__ngram_range": [(1, 1), (1, 2)],
        "model": [MultinomialNB(), ComplementNB()],
        "model__alpha": np.logspace(-2, 1, 4),
    }
    return lib.RandomizedSearchCV(model, grid, random_state=0).fit(*reviews())


def choice_of_reduction(lib):
    model = Pipeline([("reduce", "passthrough"), ("model", svm.SVC())])
    grid = [
        {"reduce": [decomposition.PCA()], "reduce__n_components": [1, 2, 3]},
        {"reduce": [feature_selection.SelectKBest()], "reduce__k": [1, 2, "all"]},
        {"model__C": [0.1, 1, 10]},
    ]
    return lib.GridSearchCV(model, grid).fit(*iris())


def union_of_features(lib):
    both = make_union(decomposition.PCA(), feature_selection.SelectKBest())
    grid = {"featureunion__pca__n_components": [1, 2], "svc__C": [0.1, 1]}
    model = make_pipeline(both.set_params(selectkbest__k=1), svm.SVC(kernel="linear"))
    return lib.GridSearchCV(model, grid).fit(*iris())


def random_search(lib):
    forest = ensemble.RandomForestClassifier(random_state=0)
    space = {"n_estimators": randint(2, 8), "ccp_alpha": loguniform(1e-3, 0.1)}
    search = lib.RandomizedSearchCV(forest, space, n_iter=4, cv=3, random_state=0)
    return search.fit(*rare_class())


def simplest_within_a_deviation(lib):
    def choose(results):
        table = pd.DataFrame(results)
        best = table.loc[table.mean_test_auc.idxmax()]
        near = table[table.mean_test_auc >= best.mean_test_auc - best.std_test_auc]
        return near.param_max_depth.idxmin()

    scoring = {"auc": "roc_auc", "accuracy": "accuracy"}
    search = lib.GridSearchCV(TREE, {"max_depth": [4, 2, 1]}, scoring=scoring)
    return search.set_params(refit=choose, return_train_score=True).fit(*rare_class())


def candidates_that_fail(lib):
    grid = {"solver": ["lbfgs", "liblinear"], "l1_ratio": [0, 1]}
    model = linear_model.LogisticRegression(random_state=0)
    return lib.GridSearchCV(model, grid, error_score=0).fit(*rare_class())


def nested_cross_validation(lib):
    cv = lib.KFold(3, shuffle=True, random_state=0)
    search = lib.GridSearchCV(svm.SVC(), SVM_GRID, cv=cv)
    return lib.cross_val_score(search, *iris(), cv=cv)


def routed_weights_and_groups(lib):
    X, y, groups = patients()
    params = {"sample_weight": 1.0 + groups % 3, "groups": groups % 4}
    with config_context(enable_metadata_routing=True):
        model = linear_model.LogisticRegression().set_fit_request(sample_weight=True)
        scorer = metrics.get_scorer("accuracy").set_score_request(sample_weight=True)
        how = {"cv": lib.LeaveOneGroupOut(), "scoring": scorer}
        search = lib.GridSearchCV(model, {"C": [0.01, 1]}, **how)
        return lib.cross_validate(search, X, y, params=params, **how)


def weights_in_a_search(lib):
    X, y = diabetes()
    model = make_pipeline(preprocessing.StandardScaler(), RIDGE)
    return (
        lib.GridSearchCV(RIDGE, {"alpha": [0.1, 1]}).fit(X, y, sample_weight=y),
        lib.GridSearchCV(model, {"ridge__alpha": [1, 9]}).fit(
            X, y, ridge__sample_weight=y
        ),
    )


def precomputed_kernel(lib):
    X, y = iris()
    search = lib.GridSearchCV(svm.SVC(kernel="precomputed"), {"C": [0.1, 1]})
    return search.fit(X @ X.T, y)


def kernel_ridge(lib):
    grid = {"alpha": [1, 0.1, 0.01], "gamma": [0.1, 10]}
    return lib.GridSearchCV(KernelRidge(kernel="rbf"), grid).fit(*diabetes())


def searches_without_a_target(lib):
    grids = [
        (neighbors.KernelDensity(), {"bandwidth": [0.2, 1]}),
        (decomposition.PCA(), {"n_components": [1, 2, 3]}),
        (ShrunkCovariance(), {"shrinkage": [0.01, 0.5]}),
        (cluster.KMeans(random_state=0), {"n_clusters": [2, 3]}),
    ]
    return [lib.GridSearchCV(*pair).fit(iris()[0]) for pair in grids]


def several_targets(lib):
    X, y = iris()
    labels = np.column_stack([y == 0, X[:, 1] > 3]).astype(int)
    model = multiclass.OneVsRestClassifier(LOGISTIC)
    cv = lib.KFold(3, shuffle=True, random_state=0)
    return (
        lib.cross_val_score(model, X, labels, cv=cv, scoring="f1_micro"),
        lib.cross_val_predict(TREE, X, labels, cv=cv, method="predict_proba"),
        lib.cross_val_score(RIDGE, X[:, :2], X[:, 2:], cv=cv),
    )


def transformed_target(lib):
    model = compose.TransformedTargetRegressor(RIDGE, func=np.log, inverse_func=np.exp)
    return lib.GridSearchCV(model, {"regressor__alpha": [0.1, 1]}).fit(*diabetes())


def models_with_folds_inside(lib):
    cv = lib.StratifiedKFold(3)
    models = [
        calibration.CalibratedClassifierCV(GaussianNB(), cv=cv),
        lib.TunedThresholdClassifierCV(LOGISTIC, cv=cv, thresholds=9),
        feature_selection.RFECV(TREE, step=3, cv=cv),
        ensemble.StackingClassifier([("tree", TREE), ("bayes", GaussianNB())], cv=cv),
    ]
    return [lib.cross_val_score(model, *rare_class(), cv=2) for model in models]


def forecast_from_lags(lib):
    days = pd.date_range("2024-01-01", periods=150)
    sales = pd.Series(diabetes()[1], index=days)
    X = pd.DataFrame({f"lag {k}": sales.shift(k) for k in (1, 7)}).dropna()
    model = ensemble.HistGradientBoostingRegressor(max_iter=5)
    pinball = metrics.make_scorer(metrics.mean_pinball_loss, alpha=0.9)
    scoring = {"pinball": pinball, "share": "neg_mean_absolute_percentage_error"}
    cv = lib.TimeSeriesSplit(3, gap=2, test_size=20)
    return lib.cross_validate(model, X, sales[X.index], cv=cv, scoring=scoring)


def penalty_by_forward_folds(lib):
    """Folds inside a model follow a TimeSeriesSplit outside it."""
    model = linear_model.LassoCV(alphas=10)
    return lib.cross_val_score(model, *diabetes(), cv=lib.TimeSeriesSplit(3))


def curves(lib):
    cv = lib.ShuffleSplit(4, test_size=0.2, random_state=0)
    gammas = {"param_name": "gamma", "param_range": np.logspace(-3, 0, 4)}
    return (
        lib.learning_curve(GaussianNB(), *iris(), cv=cv),
        lib.learning_curve(RIDGE, *diabetes(), shuffle=True, random_state=0),
        lib.validation_curve(svm.SVC(), *iris(), **gammas),
    )


def permutation_test(lib):
    cv = lib.StratifiedKFold(2, shuffle=True, random_state=0)
    model = svm.SVC(kernel="linear")
    return lib.permutation_test_score(model, *iris(), cv=cv, n_permutations=10)


def successive_halving(lib):
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401

    how = {"cv": lib.StratifiedKFold(3), "random_state": 0}
    return lib.HalvingGridSearchCV(svm.SVC(), SVM_GRID, **how).fit(*iris())
