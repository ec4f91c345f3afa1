"""Telling the user of classes that some side of a split must do without."""

import warnings

from .._data import Indicators, IntArray, Labels, brief_list, class_names, count_classes


class MissingClassWarning(UserWarning):
    """Some side of a split has no row of a class."""


def check_folds(
    classes: Labels | Indicators, holders: IntArray, unit: str, n_folds: int
) -> None:
    """Warn of the classes that too few rows or groups hold to reach every fold."""
    if len(rare := class_names(classes)[(holders > 0) & (holders < n_folds)]):
        _warn(
            f"Some test folds lack classes that have fewer {unit} than n_splits="
            f"{n_folds}: {brief_list(rare)}. Use fewer folds, or merge classes."
        )


def check_parts(classes: Labels | Indicators, parts: list[IntArray]) -> None:
    """Warn of each class that a part lacks, though it has enough rows to be there.

    A class's first row is due to train, its second to test, and its third to
    validation. A train set without some class is an error, but for multilabel strata.
    """
    counts = count_classes(classes)
    by_priority = {"train": parts[0], "test": parts[-1], "validation": parts[1]}
    for needs, (name, rows) in enumerate(list(by_priority.items())[: len(parts)], 1):
        is_lacking = (count_classes(classes, rows) == 0) & (counts >= needs)
        if not len(lacking := class_names(classes)[is_lacking]):
            continue
        if name == "train" and isinstance(classes, Labels):
            raise ValueError(
                "Holding out whole groups leaves train without the classes "
                f"{brief_list(lacking)}. Merge classes, or do not stratify."
            )
        _warn(
            f"The {name} set of {len(rows):,} rows cannot hold every class: it lacks "
            f"{brief_list(lacking)}. Make it larger, or merge rare classes."
        )


def _warn(message: str) -> None:
    warnings.warn(message, MissingClassWarning, stacklevel=4)
