"""What drawn splits leak, worded once for the audit and once for a report."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..._data import BoolArray, IntArray, Labels, brief_list
from ..._data.messages import as_sentence
from ..._data.spellings import find_spellings
from ..._splitters.leakage import (
    Leak,
    explain_future_leak,
    explain_group_leak,
    find_leaks,
)
from ..._splitters.splits import Splits
from .dependence import Dependence, is_material
from .missing_classes import find_untrained_classes

# New data also hold classes that are too rare to have been learnt.
_LEAST_TO_LEARN = 5
_CHOICES = (
    "For new groups at later times, leave cv out or use "
    "TimeSeriesSplit(new_groups=True). For the same groups at later times, pass times "
    "alone."
)


class Finding(NamedTuple):
    """Something about the splits that their user should know.

    Attributes
    ----------
    effect : {"error", "no claim", "same period", "note"}
        What a report does: it raises ``message``, gives it as the reason for making
        no claim, narrows its claim to the period of the data, or shows it as a note.
    problem : str
        The sentence of ``describe_splits``; empty if it has no need of one.
    message : str
        The words of a report: sentences for an error, and otherwise a clause.
    """

    effect: Literal["error", "no claim", "same period", "note"]
    problem: str
    message: str = ""


def inspect_splits(
    splits: Splits, dependence: Dependence, classes: Labels | None
) -> list[Finding]:
    """Return the findings, the gravest first."""
    findings = [
        *_declared_leaks(splits, dependence),
        *_undeclared_leaks(splits, dependence, classes),
    ]
    if classes is not None and (
        clause := _unlearnt_classes(splits, dependence, classes)
    ):
        findings.append(
            Finding("no claim", "", f"{clause}. Shuffle or stratify the folds")
        )
    if classes is not None and (spellings := find_spellings(classes.values)):
        clause = (
            "some classes differ only in case or outer spaces, and are scored as "
            f"different: {spellings.example}"
        )
        findings.append(Finding("note", as_sentence(clause), clause))
    return findings


def in_splits(what: str, found: IntArray, n_splits: int, example: str) -> str:
    """Say in how many splits something is found, with an example from the first."""
    counted = f"{what} in {len(found):,} of {n_splits:,} splits"
    return f"{counted}; in split {found[0]}: {example}."


def _declared_leaks(splits: Splits, dependence: Dependence) -> Iterator[Finding]:
    """Yield the leaks that contradict ``groups`` or ``times``, or share a row."""
    groups, times = dependence.groups, dependence.times
    leaks = find_leaks(splits, groups, times)
    if leak := leaks.get("rows"):
        example = brief_list(leak.culprits)
        yield Finding(
            "error",
            in_splits("Rows are on both sides", leak.splits, splits.n_splits, example),
            f"cv must not test on train rows; split {leak.splits[0]} has row "
            f"{leak.culprits[0]} on both sides. describe_splits shows what a splitter "
            "does.",
        )
    if leak := leaks.get("future"):
        remedy = "Leave cv out, or use sklearn_holdout.TimeSeriesSplit."
        message = f"{explain_future_leak(leak)} {_CHOICES if groups else remedy}"
        yield Finding("error", _future_problem(leak, splits), message)
    if groups and (leak := leaks.get("groups")):
        names = brief_list(groups.values[leak.culprits])
        remedy = "Leave cv out, or use a splitter with Group in its name."
        problem = in_splits(
            "Groups are on both sides", leak.splits, splits.n_splits, names
        )
        message = f"{explain_group_leak(leak, groups)} {_CHOICES if times else remedy}"
        yield Finding("error", problem, message)


def _undeclared_leaks(
    splits: Splits, dependence: Dependence, classes: Labels | None
) -> Iterator[Finding]:
    """Yield what dates in the index, spellings of groups and copies let through."""
    dates, groups = dependence.index_dates, dependence.respelled_groups
    # With groups, the dates are no part of what the user asked to keep apart.
    is_overridden = dates and not dependence.times and not groups
    if is_overridden and (leak := find_leaks(splits, times=dates).get("future")):
        problem = _future_problem(leak, splits)
        yield Finding("same period", f"{problem[:-1]}, by the dates in the index.")
    if groups and dependence.spellings:
        clause = (
            "some groups differ only in case or outer spaces "
            f"({dependence.spellings.example})"
        )
        is_seen = _has_match_in_train(splits, groups.codes)
        if is_seen.any():
            clause += f", and {_share(is_seen)} of the test rows have theirs in train"
            yield _leak(clause, "Spell each one way", splits, is_seen, classes)
        else:
            clause += ", and are taken as one"
            yield Finding("note", as_sentence(clause), clause)
    if dependence.copies is not None:
        is_seen = _has_match_in_train(splits, dependence.copies)
        if is_seen.any():
            clause = f"{_share(is_seen)} of the test rows have a copy in train"
            remedy = "Leave cv out to keep them together, or drop true duplicates"
            if groups:
                remedy = "Put them in one group, or drop true duplicates"
            yield _leak(clause, remedy, splits, is_seen, classes)
        else:
            n_copies = np.count_nonzero(dependence.copies != np.arange(splits.n_rows))
            clause = f"{n_copies:,} of the rows repeat another, and stay with it"
            yield Finding("note", "", f"copies are kept together: {clause}")


def _unlearnt_classes(
    splits: Splits, dependence: Dependence, classes: Labels
) -> str | None:
    """Word it if, as with sorted rows, common classes are tested but never learnt."""
    if splits.n_splits == 1 or dependence.times:
        return None
    units = dependence.clusters
    codes, n_classes = classes.codes, len(classes.values)
    if units is not None:
        codes = np.unique(units.codes * n_classes + codes) % n_classes
    is_common = np.bincount(codes, minlength=n_classes) >= _LEAST_TO_LEARN
    is_lacking = is_common & find_untrained_classes(splits, classes)
    if not is_lacking.any():
        return None
    is_unseen = ~_has_match_in_train(splits, classes.codes)
    is_unseen &= is_lacking[classes.codes[splits.test_rows]]
    if not is_material(splits.test_rows, is_unseen, None):
        return None
    return f"{_share(is_unseen)} of the test rows are of a class that train lacks"


def _leak(
    clause: str, remedy: str, splits: Splits, is_seen: BoolArray, classes: Labels | None
) -> Finding:
    if is_material(splits.test_rows, is_seen, classes):
        return Finding("no claim", as_sentence(clause), f"{clause}. {remedy}")
    clause += ", too few to matter"
    return Finding("note", as_sentence(clause), clause)


def _has_match_in_train(splits: Splits, codes: IntArray) -> BoolArray:
    """Mark the held-out predictions whose code is also on a train row."""
    if splits.is_leave_one_out:
        return np.bincount(codes)[codes] > 1
    is_seen = np.empty(len(splits.test_rows), dtype=bool)
    for split in range(splits.n_splits):
        in_train = np.zeros(codes.max() + 1, dtype=bool)
        in_train[codes[splits.train(split)]] = True
        is_seen[splits.span(split)] = in_train[codes[splits.test(split)]]
    return is_seen


def _future_problem(leak: Leak, splits: Splits) -> str:
    example = f"{len(leak.culprits):,} train rows do not precede the test rows"
    return in_splits("Train holds the future", leak.splits, splits.n_splits, example)


def _share(marks: BoolArray) -> str:
    return f"{marks.mean():.0%}" if marks.mean() >= 0.01 else "under 1%"
