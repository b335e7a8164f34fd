"""What every plan has in common."""

from abc import abstractmethod
from dataclasses import dataclass

import pandas as pd

from ermodel.results.result import Result
from ermodel.storage.spreadsheets import Sheet, Sheets, write_new_sheet
from ermodel.storage.staging import Location, located
from ermodel.text.notes import Note
from ermodel.text.terminal import table_lines


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """A table with its sentences, which name no assessor. It binds nobody, so it has no record."""

    _rows: pd.DataFrame
    _sentences: tuple[str, ...]

    @property
    def notes(self) -> list[Note]:
        return list(map(Note, self._sentences))

    def _lines_of_table(self, rows: int | None) -> list[str]:
        return table_lines(self._shown, rows)

    def write(self, path: Location) -> None:
        """Write a new `.xlsx` workbook with the tables and sentences, or the first table as `.csv`.

        An existing file is never replaced, since grades may have been typed into it.
        """
        to_fill = {} if self._to_fill is None else {"Reviews": Sheet(self._to_fill)}
        first = self.table if self._to_fill is None else self._to_fill
        write_new_sheet(located(path), {**to_fill, **self._sheets}, first)

    @property
    def _table(self) -> pd.DataFrame:
        return self._rows

    @property
    def _shown(self) -> pd.DataFrame:
        return self._rows

    @property
    def _to_fill(self) -> pd.DataFrame | None:
        """The sheet for grades, whose headings are those that `fit_panel` reads."""
        return None

    @property
    @abstractmethod
    def _sheets(self) -> Sheets:
        """The rest of its workbook."""
