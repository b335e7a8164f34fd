"""What goes into a results folder."""

from pathlib import Path

from ermodel.results.result import Result
from ermodel.results.saving import Savable
from ermodel.storage import folder as names
from ermodel.storage.folder import whole_folder
from ermodel.storage.records import Record, write_decision
from ermodel.storage.staging import Location, located


def write_results(
    folder: Location, result: Result, ranking: Savable, record: Record | None, anonymise: bool
) -> None:
    with whole_folder(located(folder)) as new:
        hashes = [f"SHA-256 of the decision record: {record.sha256}"] if record else []
        write_tables(result, new / names.TABLE, new / names.WORKBOOK, hashes)
        summary = "\n".join([result.summary(), *hashes, ""])
        (new / names.SUMMARY).write_text(summary, encoding="utf-8")
        ranking.save(new / names.FIT)
        if record:
            write_decision(new, record)
        result.report(new / names.REPORT, anonymise=anonymise)


def write_tables(result: Result, csv: Path, workbook: Path, notes: list[str]) -> None:
    from ermodel.views.export import csv_text, write_workbook

    # The byte order mark tells spreadsheets that the text is UTF-8.
    csv.write_bytes(csv_text(result.table).encode("utf-8-sig"))
    write_workbook(workbook, result.table, [*result.findings, *notes, *result.background])
