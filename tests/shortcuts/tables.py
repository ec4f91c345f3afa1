"""Mixed tables with gaps, and the column steps that people put in front of a model."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from .parity import make_data

NUMBERS, TEXTS = ["size", "count", "age"], ["colour", "shape"]
SCALERS = [
    "passthrough",
    StandardScaler(),
    StandardScaler(with_mean=False),
    StandardScaler(with_std=False),
    MinMaxScaler(),
    MinMaxScaler((-1, 2)),
    MaxAbsScaler(),
]


def _set(table, column, rows, value):
    table.loc[table.index[rows], column] = value


# Each puts something in a few rows only, so that it leaves with some test rows.
LEAVING = {
    "nothing": lambda table: None,
    "a category": lambda table: _set(table, "shape", [3], "star"),
    "the first category": lambda table: _set(table, "shape", [3], "arc"),
    "an extreme value": lambda table: _set(table, "size", [3], 40.0),
    "an extreme beside gaps": lambda table: _set(table, "size", [3], -1e3),
    "the only gap": lambda table: _set(table, "age", [3], np.nan),
    "a whole column": lambda table: _set(table, "age", table.index != 3, np.nan),
    "a whole text column": lambda table: _set(table, "shape", table.index != 3, np.nan),
    "all spread": lambda table: _set(table, "count", table.index != 3, 0.1),
}


def make_table(n_classes=2, n_rows=30, leaving="nothing", seed=0):
    """Return a frame of ``NUMBERS`` and ``TEXTS`` with gaps, and its target."""
    X, y = make_data("plain", n_classes, n_rows, 4, seed)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": X[:, 0],
            "colour": pd.Series(
                np.array(["red", "blue", "green"])[np.arange(n_rows) % 3]
            ),
            "count": (3 * X[:, 1]).round() + 4,
            "age": 40 + 9 * X[:, 2],
            "shape": np.where(X[:, 3] > np.median(X[:, 3]), "round", "flat"),
        }
    ).astype(dict.fromkeys(TEXTS, object))
    for column in ("size", "count", "colour"):
        _set(
            table, column, rng.choice(np.arange(4, n_rows), n_rows // 6, False), np.nan
        )
    LEAVING[leaving](table)
    return table, y


def usual_steps(strategy="mean", scaler=SCALERS[1], **encoding):
    """Impute and scale the numbers; impute and encode the texts."""
    encoder = OneHotEncoder(**{"handle_unknown": "ignore", **encoding})
    return make_column_transformer(
        (make_pipeline(SimpleImputer(strategy=strategy), scaler), NUMBERS),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), TEXTS),
    )


def draw_steps(rng):
    """Return random steps for a table of ``make_table``."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    imputer = SimpleImputer(
        strategy=pick("mean", "mean", "median", "most_frequent", "constant"),
        fill_value=pick(None, -2.5),
        add_indicator=pick(False, False, True),
        keep_empty_features=pick(False, True),
    )
    encoder = OneHotEncoder(
        drop=pick(None, None, "first", "if_binary"),
        handle_unknown=pick("ignore", "ignore", "error", "infrequent_if_exist"),
        sparse_output=pick(True, False),
    )
    fills = [SimpleImputer(strategy=name) for name in ("most_frequent", "constant")]
    texts = pick(encoder, *(make_pipeline(fill, encoder) for fill in fills), "drop")
    numbers = [(make_pipeline(imputer, pick(*SCALERS)), pick(NUMBERS, [0, 2, 3]))]
    if rng.random() < 0.3:
        other = pick(PolynomialFeatures(), Normalizer(), *SCALERS)
        numbers = [(numbers[0][0], NUMBERS[:2]), (other, ["age"])]
    by_type = make_column_selector(dtype_exclude="number")
    columns = make_column_transformer(
        *numbers, (texts, pick(TEXTS, by_type)), sparse_threshold=pick(0.3, 0.3, 0.65)
    )
    return [columns, *pick([], [], [pick(*SCALERS[1:])])]
