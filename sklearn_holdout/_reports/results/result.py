"""What every printable result shares."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..._data import check_flag
from ..._inference import Estimate
from ..._render import Document, Page

if TYPE_CHECKING:
    import pandas as pd

_Value = TypeVar("_Value")
# The version of what ``to_dict`` gives, and ``from_dict`` reads.
FORMAT = 2


class Result(ABC):
    """Base of the frozen dataclasses that print as a table and a verdict."""

    @abstractmethod
    def _page(self) -> Page:
        """Lay out what is shown."""

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]:
        """List the rows of the main table, unformatted."""

    @abstractmethod
    def _contents(self) -> dict[str, Any]:
        """Gather what is worth keeping."""

    def __post_init__(self) -> None:
        self.__setstate__(dict(vars(self)))

    def __getstate__(self) -> dict[str, Any]:
        # Pickle takes no read-only view of a mapping.
        return _freeze(vars(self), dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _freeze(value) for name, value in state.items()})

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_html_(self) -> str:
        return self._page().html()

    def _document(self) -> Document:
        """Gather what a page to hand over shows."""
        return Document([self._page()], {}, {})

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Return one page with the verdict, the tables, the plots and what was run.

        It needs no network. Without matplotlib it has no plots.

        Parameters
        ----------
        path : str or path, default=None
            A file to write it to as well.

        Returns
        -------
        str
        """
        text = self._document().html()
        if path is not None:
            Path(path).write_text(text, encoding="utf-8")
        return text

    def to_frame(self) -> "pd.DataFrame":
        """Return the table as a pandas data frame, indexed by its first column."""
        import pandas as pd

        frame = pd.DataFrame(self._records())
        return frame.set_index(frame.columns[0])

    def to_dict(self) -> dict[str, Any]:
        """Return the result as valid JSON: a number that is not finite is None."""
        return as_json(self._contents())


class StorableResult(Result):
    """Base of the results that ``from_dict`` opens again."""

    def _with_predictions(self) -> dict[str, Any]:
        """Gather the contents and the held-out predictions, where there are any."""
        return self._contents()

    def to_dict(self, predictions: bool = False) -> dict[str, Any]:
        """Return the result as valid JSON, which :func:`from_dict` opens again.

        Parameters
        ----------
        predictions : bool, default=False
            Whether to keep each held-out prediction, and each row's target and weight.
            Subgroups, thresholds and curves need them.

        Returns
        -------
        dict
            A number that is not finite is None.
        """
        keep = check_flag(predictions, "predictions")
        contents = self._with_predictions() if keep else self._contents()
        return as_json({"format": FORMAT} | contents)


@dataclass(frozen=True, repr=False, eq=False)
class MappingResult(Result, Mapping[Any, _Value]):
    """Base of the results that are a mapping, with a row of the table for each key."""

    _entries: Mapping[Any, _Value]

    def __getitem__(self, key: Any) -> _Value:
        return self._entries[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _contents(self) -> dict[str, Any]:
        return dict(self._entries)


def with_intervals(estimates: Mapping[str, Estimate]) -> dict[str, float]:
    """Return a frame's cells: each value, then the ends of its interval."""
    return {
        name + suffix: getattr(estimate, part)
        for name, estimate in estimates.items()
        for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high"))
    }


def _freeze(value: Any, mapping: Callable[[Any], Any] = MappingProxyType) -> Any:
    if isinstance(value, dict | MappingProxyType):
        return mapping({key: _freeze(item, mapping) for key, item in value.items()})
    return np.broadcast_to(value, value.shape) if type(value) is np.ndarray else value


def _json_keys(keys: Iterable[Any]) -> list[str]:
    """Spell keys as text. If two spell alike, as 1 and "1" do, add the type."""
    counts = Counter(map(str, keys))
    return [
        f"{key} ({type(as_json(key)).__name__})"
        if counts[str(key)] > 1 and not isinstance(key, str)
        else str(key)
        for key in keys
    ]


def as_json(value: Any) -> Any:
    """Return dicts, lists, text and finite numbers; any other number is None."""
    if isinstance(value, Result | Estimate):
        return value.to_dict()
    if isinstance(value, Mapping):
        keys = _json_keys(value)
        return dict(zip(keys, map(as_json, value.values()), strict=True))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        is_finite = np.isfinite(value)
        cells = value if is_finite.all() else np.where(is_finite, value, np.array(None))
        return cells.tolist()
    if isinstance(value, list | tuple | np.ndarray):
        return [as_json(item) for item in value]
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
