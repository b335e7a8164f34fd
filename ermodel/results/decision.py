"""What every decision has: a record, and a results folder."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ermodel.results.result import Result
from ermodel.storage.staging import Location

if TYPE_CHECKING:
    from ermodel.storage.records import Record


class Decision(Result):
    kind: ClassVar[str]  # as the record names it
    ranking: Any  # a `Ranking`, or `PanelRankings`

    @property
    @abstractmethod
    def terms(self) -> Mapping[str, Any]:
        """What was asked for, in plain values."""

    @cached_property
    def record(self) -> "Record":
        """The decision as canonical JSON. Its `sha256` can be published before any draw."""
        from ermodel.results.record import decision_record

        return decision_record(self)

    def write(self, folder: Location, *, anonymise: bool = False) -> None:
        """Write a results folder: the table as CSV and xlsx, the fit, the record and the report.

        The folder appears whole or not at all. One that holds a record is never overwritten.
        """
        from ermodel.results.folder import write_results

        write_results(folder, self, self.ranking, self.record, anonymise)

    def _particulars(self) -> dict[str, Any]:
        """What the record holds for this kind of decision alone."""
        return {}
