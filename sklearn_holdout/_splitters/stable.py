"""Placing each group by a hash of its identifier, whatever other rows there are."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from hashlib import sha256
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import numpy as np

from .._data import FloatArray, IntArray, Labels, brief, check_flag, read_times
from .._data.sizes import complete_shares
from .codes import Split, splits_of_folds


def check_stable(stable: Any, random_state: Any, shuffle: bool) -> bool:
    """Return the flag ``stable``, if the other options allow it."""
    if not check_flag(stable, "stable"):
        return False
    if isinstance(random_state, bool) or not isinstance(random_state, Integral):
        raise ValueError(
            "stable=True needs an integer random_state, which is hashed with each "
            f"group; got {brief(random_state)}. Pass, say, random_state=0."
        )
    if not shuffle:
        raise ValueError(
            "stable=True places groups by a hash, so it cannot be combined with "
            "shuffle=False. Leave out one of the two."
        )
    return True


def stable_folds(
    groups: Labels, n_folds: int, seed: Any, n_repeats: int
) -> Iterator[Split]:
    """Yield each repeat's splits. Fold ``k`` has the ``k``-th stretch of the hashes."""
    for hashes in _hash_groups(groups.values, seed, n_repeats):
        folds = (hashes * n_folds).astype(np.intp)
        _refuse_empty(folds, n_folds, "a fold", "fewer folds")
        yield from splits_of_folds(folds[groups.codes], n_folds)


def stable_holdouts(
    groups: Labels, sizes: Mapping[str, Any], seed: Any, n_repeats: int = 1
) -> Iterator[list[IntArray]]:
    """Yield each repeat's parts, train first. Test has the lowest hashes."""
    edges = np.cumsum(complete_shares(sizes, "With stable=True")[::-1])
    for hashes in _hash_groups(groups.values, seed, n_repeats):
        parts = edges.searchsorted(hashes, side="right")
        _refuse_empty(parts, len(edges), "a part", "a larger share")
        part_of_row = parts[groups.codes]
        yield [np.flatnonzero(part_of_row == part) for part in range(len(edges))[::-1]]


def _refuse_empty(parts: IntArray, n_parts: int, part: str, remedy: str) -> None:
    if (
        len(parts) < n_parts
        or not np.bincount(parts, minlength=n_parts)[:n_parts].all()
    ):
        raise ValueError(
            f"stable=True meets sizes only on average, and leaves {part} with none of "
            f"the {len(parts):,} groups. Use {remedy}, another random_state or "
            "stable=False."
        )


def _hash_groups(groups: np.ndarray, seed: Any, n_repeats: int) -> Iterator[FloatArray]:
    """Yield a number in [0, 1) for each group. The manual promises this very hash."""
    identifiers = _spell_all(groups)
    for repeat in range(n_repeats):
        prefix = b"%d:%d:" % (seed, repeat)
        digests = b"".join([sha256(prefix + name).digest() for name in identifiers])
        yield (np.frombuffer(digests, ">u8")[::4] >> np.uint64(11)) / 2**53


def _spell_all(groups: np.ndarray) -> list[bytes]:
    """Spell identifiers so that neither their container nor their dtype shows."""
    if groups.dtype.kind in "biu":
        return [b"%d" % number for number in groups.tolist()]
    if len(groups) and isinstance(groups[0], date | np.datetime64):
        codes, values, instants, _ = read_times(groups, "groups")
        dates = (values if instants is None else instants)[codes]
        groups = np.datetime_as_string(dates + np.timedelta64(0, "D"), unit="auto")
    # As Python objects, some durations would pass for integers.
    names = groups if groups.dtype.kind == "m" else groups.tolist()
    with suppress(TypeError, UnicodeError):
        return list(map(str.encode, names))
    return list(map(_spell, names))


def _spell(identifier: Any) -> bytes:
    if isinstance(identifier, str):
        return identifier.encode(errors="surrogatepass")
    if isinstance(identifier, bytes):
        return identifier
    if isinstance(identifier, UUID):
        return str(identifier).encode()
    if isinstance(identifier, Real | Decimal) and not isinstance(
        identifier, np.timedelta64
    ):
        number: Any = identifier
        is_whole = abs(number) != np.inf and number == int(number)
        return b"%d" % int(number) if is_whole else repr(float(number)).encode()
    raise ValueError(
        "With stable=True, groups must be text, numbers, dates or UUIDs; got "
        f"{brief(identifier)}. Turn each into text, joining any parts that it has."
    )
