"""Requests that could not finish, or fit in memory, are refused at once."""

_MOST_SPLITS = 500_000
# Splits times rows: leave-one-out on 100,000 rows.
_MOST_ROW_VISITS = 10**10
# Predictions times classes: 8 GB of scores.
_MOST_SCORES = 10**9
# Rows times classes, which most classifiers hold while they fit or predict.
_MOST_FITTED_CELLS = 5 * 10**9
# For tables with a line or a column for each class.
_MOST_CLASSES = 10_000
MOST_CLASSES_DRAWN = 2_000


def are_too_many(n_splits: int, n_rows: int) -> bool:
    """Tell whether a pass over all rows for each split is out of reach."""
    return n_splits > _MOST_SPLITS or n_splits * n_rows > _MOST_ROW_VISITS


def check_splits(n_splits: int, n_rows: int, action: str) -> None:
    if are_too_many(n_splits, n_rows):
        raise ValueError(
            f"cv has {n_splits:,} splits of {n_rows:,} rows, too many to {action}: the "
            f"limits are {_MOST_SPLITS:,} splits, and {_MOST_ROW_VISITS:,} splits "
            "times rows. Use fewer splits, such as cv=10."
        )


def check_fittable(n_rows: int, n_classes: int) -> None:
    if n_rows * n_classes > _MOST_FITTED_CELLS:
        raise ValueError(
            f"y has {n_classes:,} classes in {n_rows:,} rows, too many to fit: the "
            f"limit on their product is {_MOST_FITTED_CELLS:,}. Use a regressor for "
            'numbers, merge rare classes, or pass a fitted model and cv="prefit".'
        )


def check_classes(
    n_classes: int, subject: str, remedy: str, most: int = _MOST_CLASSES
) -> None:
    if n_classes > most:
        raise ValueError(
            f"{subject} can have {most:,} classes; got {n_classes:,}. {remedy}."
        )


def why_too_many_scores(n_predictions: int, n_classes: int) -> str | None:
    """Return the reason, if each prediction cannot be set against each class."""
    if n_predictions * n_classes <= _MOST_SCORES:
        return None
    return (
        f"{n_predictions:,} predictions times {n_classes:,} classes exceed the limit "
        f"of {_MOST_SCORES:,}. Hold out fewer rows"
    )
