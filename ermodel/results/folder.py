"""What goes into a results folder."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from ermodel.results.anonymity import anonymous
from ermodel.results.result import Derived, Result
from ermodel.results.saving import write_ranking
from ermodel.results.workbook import Workbook
from ermodel.storage import folder as names
from ermodel.storage.fits import PRIVATE
from ermodel.storage.folder import whole_folder
from ermodel.storage.records import Record, write_decision
from ermodel.storage.spreadsheets import write_csv, write_workbook
from ermodel.storage.staging import Location, located

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking

NOTICE = f"{names.FIT} is {PRIVATE} The other files in this folder name no assessor."


def write(ranking: "AnyRanking", folder: Location, *, anonymise: bool = False) -> None:
    """Write a results folder: the table as CSV and xlsx, the saved fit and the report."""
    write_results(folder, ranking, ranking, None, anonymise)


def write_results(
    folder: Location, result: Result, ranking: "AnyRanking", record: Record | None, anonymise: bool
) -> None:
    shown = anonymous(result) if anonymise else result
    private = shown is not result
    notes = [f"SHA-256 of the decision record: {record.sha256}"] if record else []
    with whole_folder(located(folder)) as new:
        if private:
            (new / names.NOTICE).write_text(f"{NOTICE}\n", encoding="utf-8")
            notes = [NOTICE, *notes]
        data = (shown.ranking if isinstance(shown, Derived) else cast("AnyRanking", shown)).data
        book = Workbook(shown, data, record.content if record else {})
        write_tables(book, new / names.TABLE, new / names.WORKBOOK, notes)
        summary = "\n".join([shown.summary(), *notes, ""])
        (new / names.SUMMARY).write_text(summary, encoding="utf-8")
        write_ranking(ranking, new / names.FIT, private)
        if record:
            write_decision(new, record)
        result.report(new / names.REPORT, anonymise=anonymise)


def write_tables(book: Workbook, csv: Path, workbook: Path, notes: list[str]) -> None:
    write_csv(csv, book.result.table)
    write_workbook(workbook, book.sheets(notes))
