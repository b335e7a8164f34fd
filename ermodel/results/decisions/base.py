"""What every decision has: a record, and a results folder."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

from ermodel.results.explanations.explained import Explained
from ermodel.results.explanations.explainer import Explainer
from ermodel.results.folder import write_results
from ermodel.results.record import decision_record
from ermodel.results.result import Derived
from ermodel.storage.records import Record
from ermodel.storage.staging import Location


class Decision(Derived, Explained):
    kind: ClassVar[str]  # as the record names it; the report has a template of this name

    @property
    @abstractmethod
    def terms(self) -> Mapping[str, Any]:
        """What was asked for, in plain values."""

    @cached_property
    def record(self) -> Record:
        """The decision as canonical JSON. Its `sha256` can be published before any draw."""
        return decision_record(self)

    def write(self, folder: Location, *, anonymise: bool = False) -> None:
        """Write a results folder: the table as CSV and xlsx, the fit, the record and the report.

        The folder appears whole or not at all. One that holds a record is never overwritten.
        """
        write_results(folder, self, self.ranking, self.record, anonymise)

    @cached_property
    def _explainer(self) -> Explainer:
        marked = compress(self.record.content["units"], self.table.get("rests_on_size", ()))
        return Explainer(self.record, self.ranking, by_size={unit["name"] for unit in marked})

    def _particulars(self) -> dict[str, Any]:
        """What the record holds for this kind of decision alone."""
        return {}
