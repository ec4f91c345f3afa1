"""Small data for the recipes. Each recipe takes ``lib``, the module to import from."""

import numpy as np
import pandas as pd
from sklearn import datasets


def iris():
    return datasets.load_iris(return_X_y=True)


def diabetes():
    X, y = datasets.load_diabetes(return_X_y=True)
    return X[:150], y[:150]


def rare_class():
    return datasets.make_classification(200, 8, weights=[0.85], random_state=0)


def patients():
    """Return rows, labels and each row's patient."""
    return *rare_class(), np.random.RandomState(0).randint(20, size=200)


def customers():
    """Return a frame of numbers, text and categories with gaps, and text labels."""
    rng, n_rows = np.random.RandomState(0), 120
    X = pd.DataFrame(
        {
            "age": rng.normal(40, 10, n_rows),
            "visits": rng.poisson(3, n_rows),
            "city": rng.choice(["Lyon", "Oslo", "Porto"], n_rows),
            "plan": pd.Categorical(rng.choice(["free", "paid"], n_rows)),
        }
    )
    leaves = X.age / 10 - X.visits + (X.plan == "free") + rng.randn(n_rows) > 1.5
    X["age"] = X.age.mask(rng.rand(n_rows) < 0.1)
    X["city"] = X.city.mask(rng.rand(n_rows) < 0.1)
    return X, leaves.map({True: "leaves", False: "stays"}).rename("status")


def reviews():
    rng, y = np.random.RandomState(0), np.arange(60) % 2
    words = ["dull", "slow", "long", "plot", "cast", "film", "warm", "witty", "great"]
    return [" ".join(rng.choice(words[2 * label :][:7], 6)) for label in y], y
