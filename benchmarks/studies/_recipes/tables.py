"""Pipelines on raw frames, as skrub teaches them."""

import polars as pl
import skrub
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from . import customers

LIBRARY = "skrub"


def ready_made_pipeline(lib):
    model = skrub.tabular_pipeline(HistGradientBoostingClassifier(max_iter=5))
    return lib.cross_validate(model, *customers(), cv=3, scoring="roc_auc")


def ready_made_pipeline_on_polars(lib):
    X, y = map(pl.from_pandas, customers())
    return lib.cross_val_score(skrub.tabular_pipeline(LogisticRegression()), X, y, cv=3)


def search_over_the_vectorizer(lib):
    model = make_pipeline(skrub.TableVectorizer(), SimpleImputer(), RidgeClassifier())
    grid = {
        "tablevectorizer__numeric": ["passthrough", StandardScaler()],
        "ridgeclassifier__alpha": [0.1, 10, 100],
    }
    return lib.GridSearchCV(model, grid, cv=3).fit(*customers())


def steps_on_chosen_columns(lib):
    numbers = skrub.SelectCols(skrub.selectors.numeric())
    scale = skrub.ApplyToCols(StandardScaler(), cols="age")
    model = make_pipeline(numbers, scale, SimpleImputer(), LogisticRegression())
    return lib.cross_val_predict(model, *customers(), cv=3, method="predict_proba")


def splitters_in_a_plan(lib):
    X, y = customers()
    model = LogisticRegression(C=skrub.choose_from([0.01, 1], name="C"))
    plan = skrub.X(X[["visits"]]).skb.apply(model, y=skrub.y(y))
    cv = lib.KFold(3, shuffle=True, random_state=0)
    parts = plan.skb.train_test_split(split_func=lib.train_test_split, random_state=0)
    return (
        plan.skb.cross_validate(cv=cv)["test_score"],
        plan.skb.make_grid_search(cv=cv, fitted=True).results_,
        parts["X_test"],
    )
