"""A sentence with a kind, so that a view can choose and place it without reading its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ermodel.text.wording import listing

# A verdict is the decision itself, with any whom it picks out. Precision is the numerical error.
# Unmet is a part of a funder's policy that cannot be met, and a doubt is about the data.
# A detail takes some statistics to read, so a report keeps it off its first screen.
Kind = Literal["finding", "detail", "verdict", "precision", "unconverged", "unmet", "doubt"]
WARNINGS = ("doubt", "unmet", "unconverged")


@dataclass(frozen=True)
class Note:
    """`text` is a whole sentence on its own. Any `names` are listed after it.

    A `general` one is about the terms of the whole call, so it is not repeated for each panel.
    """

    text: str
    kind: Kind = "finding"
    names: Sequence[str] = ()
    general: bool = False

    def __str__(self) -> str:
        return f"{self.text[:-1]}: {listing(self.names, 20)}." if self.names else self.text
