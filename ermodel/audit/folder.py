"""Every check of a results folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ermodel.audit.data import (
    cost_differences,
    data_differences,
    has_costs,
    read_again,
    vote_differences,
)
from ermodel.audit.policy import lacking_columns, value_differences
from ermodel.audit.records import (
    additions,
    draw_differences,
    fit_differences,
    hash_differences,
    inconsistencies,
)
from ermodel.audit.tables import pool_differences, table_differences
from ermodel.errors import InputError
from ermodel.reading import Sources
from ermodel.storage import formats
from ermodel.storage.fits import Saved, read_fit
from ermodel.storage.folder import (
    CHECKSUM,
    DECISION,
    DRAW,
    FIT,
    OUTCOME,
    POOL,
    REPORT,
    TABLE,
    TRACES,
    decision_report,
    holds_draw,
)
from ermodel.storage.records import Record, read_record
from ermodel.storage.staging import located
from ermodel.text.wording import option, printable, quoted

MOST_SHOWN = 30
NEVER_READ = "The workbooks, the summary and the report: verify does not read their figures."


@dataclass(frozen=True, repr=False)
class Verification:
    """What `verify` found. It is true if nothing differs."""

    record_hash: str
    passed: tuple[str, ...]
    problems: tuple[str, ...]
    unchecked: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        more = len(self.problems) - MOST_SHOWN
        lines = [
            f"SHA-256 of the decision record: {self.record_hash}",
            *(f"ok           {line}" for line in self.passed),
            *(f"not checked  {line}" for line in (*self.unchecked, NEVER_READ)),
            *(f"MISMATCH     {line}" for line in self.problems[:MOST_SHOWN]),
            *([f"MISMATCH     and {more:,} more."] if more > 0 else []),
            "Verified." if self.ok else "NOT VERIFIED.",
        ]
        return "\n".join(map(printable, lines))


class Audit:
    """Gathers the findings of the checks that are run on one folder."""

    def __init__(self, folder: Path) -> None:
        if not located(folder / DECISION).exists():
            raise InputError(
                f"{folder} holds no {DECISION}. Name the folder that a decision was written to, "
                "as with --fund and --out."
            )
        self.folder = folder
        self.record = read_record(folder / DECISION, formats.DECISION)
        self.decision = self.record.content
        self.saved: Any = None  # the data in the fit, once that is checked
        self.passed: list[str] = []
        self.problems: list[str] = []
        self.unchecked: list[str] = []

    def result(self) -> Verification:
        findings = (
            tuple(dict.fromkeys(own)) for own in (self.passed, self.problems, self.unchecked)
        )
        return Verification(self.record.sha256, *findings)

    def check_decision(self, published: str | None) -> None:
        self.check_hash(published)
        self._run(f"{DECISION} agrees with itself", inconsistencies(self.decision))

    def check_hash(self, published: str | None) -> None:
        stated = {}
        if (self.folder / CHECKSUM).is_file():
            noted = (self.folder / CHECKSUM).read_bytes().partition(b" ")[0]
            stated[CHECKSUM] = noted.decode(errors="replace").strip()
        if published is None:
            self.unchecked.append("The published hash: give it as record_hash (--record-hash).")
        else:
            stated["the published hash"] = published
        if stated:
            claim = f"{DECISION} matches {' and '.join(stated)}"
            self._run(claim, hash_differences(self.record, stated))
        else:
            self.problems.append(f"{CHECKSUM} is missing, and no published hash was given.")

    def check_terms(self, published: str | None) -> None:
        """`published` is the hash of the terms that were published before the votes."""
        held = self.decision.get("terms", {}).get("file", {}).get("sha256")
        if published is None:
            self.unchecked += ["The published terms: give them as terms (--terms)."] * bool(held)
        elif published == held:
            self.passed.append("The decision was made under the published terms.")
        else:
            own = f"under terms whose SHA-256 is {held}" if held else "without a terms file"
            self.problems.append(
                f"The decision was made {own}, but the published one is {published}."
            )

    def check_table(self) -> None:
        if self._present(TABLE):
            self._run(f"{TABLE} agrees with {DECISION}", self._table(TABLE, None))

    def check_copies(self) -> None:
        self.check_table()
        if "pool_sha256" in self.decision and self._present(POOL):
            claim = f"{POOL} lists the lottery group of {DECISION}"
            self._run(claim, pool_differences(self.folder / POOL, self.decision))
        if self._present(FIT):
            self.check_fit(None)

    def check_fit(self, saved: Saved | None) -> None:
        """`saved` spares reading the folder's fit again."""
        self._run(f"{FIT} holds the data and the model of {DECISION}", self._fit(saved))

    def check_draw(self, announced: str | None) -> None:
        if not holds_draw(self.folder):
            traces = ((self.folder / name).exists() for name in TRACES)
            if announced is not None or any(traces):
                self.problems.append(f"There should be a draw, but {DRAW} is missing.")
            elif self.decision.get("kind") == "funding":
                self.unchecked.append("The draw: there is none yet.")
            return
        record = read_record(self.folder / DRAW, formats.DRAW)
        draw = record.content
        seed, stated = draw.get("public_seed"), {DRAW: str(draw.get("decision_sha256"))}
        self._run(f"{DRAW} was drawn from this record", hash_differences(self.record, stated))
        claim = f"Drawing again with the public seed {seed!r} gives the same outcome"
        self._run(claim, self._draw(record))
        if announced is None:
            self.unchecked.append("The announced seed: give it as public_seed (--public-seed).")
        elif announced == seed:
            self.passed.append("The public seed is the announced one.")
        else:
            self.problems.append(f"The public seed in {DRAW} is {seed!r}, not {announced!r}.")
        if self._present(OUTCOME, " Drawing with the same seed restores it."):
            self._run(f"{OUTCOME} agrees with {DRAW}", self._table(OUTCOME, draw))
        if decision_report(self.folder, record.sha256) == self.folder / REPORT:
            self.unchecked.append(
                f"{REPORT}: it is from before the draw. Drawing with the same seed renews it."
            )

    def check_votes(self, source: Sources | None, info: object) -> None:
        if source is None:
            self.unchecked.append("The original data: give the file as votes (--votes).")
            return
        each = source if isinstance(source, list | tuple) else [source]
        files = [str(own) for own in each if isinstance(own, str | os.PathLike)]
        place = ", ".join(files) or "the table"
        if lost := [file for file in files if not located(file).is_file()]:
            raise InputError(f"There is no file {lost[0]}.")
        if (private := self.decision.get("data", {}).get("private_options")) and self.saved is None:
            raise InputError(
                f"To read {place} as the decision did, {self.folder} must hold its {FIT}. The "
                f"record leaves out {' and '.join(map(option, private))}, so that it names no "
                f"assessor. Put {FIT} back, or leave out {option('votes')}."
            )
        self._run(f"The data in {place} are those of {DECISION}", self._votes(source, info, place))

    def _run(self, claim: str, problems: Iterator[str]) -> None:
        before = len(self.problems)
        try:
            self.problems.extend(problems)
        except (InputError, OSError) as error:
            self.problems.append(str(error))
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            # An edited file can be wrong in any way at all.
            self.problems.append(f"A part is missing or unreadable ({error}). Not shown: {claim}.")
        if len(self.problems) == before:
            self.passed.append(f"{claim}.")

    def _present(self, name: str, remedy: str = "") -> bool:
        if not (self.folder / name).is_file():
            self.unchecked.append(f"{name}: it is not in the folder.{remedy}")
        return (self.folder / name).is_file()

    def _table(self, name: str, draw: dict[str, Any] | None) -> Iterator[str]:
        units = self.decision["units"]
        if draw:
            drawn = {unit["name"]: unit for unit in draw["units"]}
            units = [unit | drawn.get(unit["name"], {}) for unit in units]
        record = DRAW if draw else DECISION
        yield from table_differences(self.folder / name, self.decision["noun"], units, record)

    def _draw(self, draw: Record) -> Iterator[str]:
        named = list(draw_differences(self.decision, draw.content))
        yield from named or additions(self.decision, draw)

    def _fit(self, saved: Saved | None) -> Iterator[str]:
        saved = saved or read_fit(self.folder / FIT)
        self.saved = saved.data
        yield from data_differences(saved.data, self.decision, FIT)
        yield from cost_differences(saved.data.units, self.decision, FIT)
        if lacking := lacking_columns(saved.data.units, self.decision):
            yield f"{FIT} lacks {quoted(lacking)}, which the policy read."
        yield from value_differences(saved.data.units, self.decision, FIT)
        yield from fit_differences(saved, self.decision)

    def _votes(self, source: Sources, info: object, place: str) -> Iterator[str]:
        data = read_again(source, self.decision, self.saved, info)
        yield from data_differences(data, self.decision, place)
        if data.sha256() != self.decision["data"]["sha256"]:
            yield from vote_differences(data, self.saved, place)
        yield from cost_differences(data.units, self.decision, place)
        if self.decision["terms"].get("cost") and not has_costs(data.units, self.decision):
            self.unchecked.append(f"The costs: they are not in {place}. Give info (--info).")
        if lacking := lacking_columns(data.units, self.decision):
            self.unchecked.append(f"{quoted(lacking)}: not in {place}. Give info (--info).")
        yield from value_differences(data.units, self.decision, place)
