"""What a report's intervals are true of."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """The model and the new data that a verdict names, or why it makes no claim.

    Attributes
    ----------
    model : str
        A noun phrase, such as "a model trained on 100 rows".
    new_data : str
        A phrase that follows it, such as "on new groups"; empty for new rows.
    refusal : str or None
        A clause that says why nothing may be claimed. Intervals are then NaN.
    """

    model: str = "the model that was scored"
    new_data: str = ""
    refusal: str | None = None

    @property
    def trained_on(self) -> str:
        """The words "trained on 100 rows", if ``model`` has such; else nothing."""
        found = re.search(r"trained on .+? rows?", self.model)
        return found[0] if found else ""
