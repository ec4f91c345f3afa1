"""Where a report's predictions came from."""

from dataclasses import dataclass

from ..claim import Claim


@dataclass(frozen=True)
class Provenance:
    """What a report says of its model and data, beside the figures.

    Attributes
    ----------
    title : str
        The model, the rows and the design.
    claim : Claim
        What the intervals are true of.
    notes : tuple of str
        Clauses about the model, each shown as a sentence.
    """

    title: str
    claim: Claim = Claim()  # noqa: RUF009
    notes: tuple[str, ...] = ()
