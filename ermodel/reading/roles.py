"""Which column plays which role."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from ermodel.errors import InputError
from ermodel.reading.log import ask
from ermodel.reading.sources import Table
from ermodel.text.wording import nearest, option, quote, quoted

SYNONYMS = {
    "proposal": "application submission project grant applicant candidate",
    "assessor": "reviewer referee evaluator rater voter judge panelist panellist expert member rev",
    "grade": "score rating mark vote overallscore overallgrade",
    "panel": "committee studysection",
    "unit": "hospital school provider trust clinic district institution",
    "site": "location plot station transect",
    "count": "total abundance",
    "se": "stderr standarderror",
    "sd": "stdev standarddeviation",
}
# Never taken for the grade unasked, but as likely to be it as a column called so.
RIVALS = {"grade", "points", "totalscore", "finalscore", "finalgrade", *SYNONYMS["grade"].split()}
LABELS = ("proposal", "assessor", "panel", "unit", "site")
LABEL_ENDINGS = ("", "id", "no", "nr", "number", "name", "code", "label")


@lru_cache(maxsize=2**15)
def key(name: str) -> str:
    """A column's name without case, spaces or joining marks."""
    return re.sub(r"[\s_.-]", "", name.casefold())


def words_of(name: str) -> list[str]:
    """The words in a column's name, however they are joined."""
    return re.findall("[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """The names equal to the wanted one or, failing that, equal but for case and spacing."""
    names = list(names)
    return [wanted] if wanted in names else [name for name in names if key(name) == key(wanted)]


def expand(pattern: str, names: Sequence[str]) -> list[str]:
    """The columns meant by a name, a pattern such as 'voter*', or several with commas between."""
    if found := matching(pattern, names):
        return found
    if "," in pattern:
        return [name for part in pattern.split(",") for name in expand(part.strip(), names)]
    return [name for name in names if name and fnmatchcase(name.casefold(), pattern.casefold())]


def no_column(table: Table, wanted: str, name: str, hint: str = "") -> InputError:
    """The refusal for a column that an option names and the table lacks."""
    return InputError(
        f"{table.source} has no column {quote(wanted)}. Its columns are "
        f"{quoted(table.columns, 30)}.{nearest(wanted, table.columns)} "
        f"Name the right one with {option(name)}.{hint}"
    )


@dataclass(frozen=True)
class Role:
    """What a column is needed for, and the column that the user named for it, if any."""

    name: str
    given: str | None = None

    def candidates(self, names: Sequence[str]) -> list[str]:
        """The columns that could play the role. Its own name comes before any synonym."""
        if self.given:
            return matching(self.given, names)
        endings = LABEL_ENDINGS if self.name in LABELS else ("",)
        keys = [key(name) for name in names]
        synonyms = SYNONYMS.get(self.name, "").split()
        for words, tried in (([self.name], [""]), ([self.name], endings), (synonyms, endings)):
            wanted = {key(word) + ending for word in words for ending in tried}
            if found := [name for name, k in zip(names, keys, strict=True) if k in wanted]:
                return found
        return matching("id", names) if self.name == "proposal" else []

    def find(self, table: Table, taken: Collection[str] = ()) -> str | None:
        """The column, or None if there is none of that name."""
        free = [name for name in table.columns if self.given or name not in taken]
        found = self.candidates(free)
        rivals = [n for n in free if self.name == "grade" and not self.given and key(n) in RIVALS]
        if len(possible := max(found, rivals, key=len)) > 1:
            ask(
                f"{table.source}: the {self.name} could be in any of the columns "
                f"{quoted(possible)}. Name one with {option(self.name)}."
            )
        return found[0] if found else None

    def require(self, table: Table, taken: Collection[str] = (), hint: str = "") -> str:
        """The column, which must be there."""
        if found := self.find(table, taken):
            return found
        raise no_column(table, self.given or self.name, self.name, hint)


def find_columns(table: Table, roles: Sequence[Role], required: Sequence[str]) -> dict[str, str]:
    """The column of each role that has one. No column plays two."""
    found: dict[str, str] = {}
    for role in sorted(roles, key=lambda role: role.given is None):
        column = role.find(table, found.values())
        if column is None and (role.given or role.name in required):
            column = role.require(table)  # refused as missing or, below, as taken
        if column in found.values():
            other = next(name for name in found if found[name] == column)
            raise InputError(
                f"{table.source}: {option(other)} and {option(role.name)} both fall on the column "
                f"{quote(str(column))}. Give each its own."
            )
        if column is not None:
            found[role.name] = column
    return {role.name: found[role.name] for role in roles if role.name in found}


@dataclass(frozen=True)
class Wanted:
    """All the columns that a reader looks for, by which it knows a header when it sees one."""

    roles: Sequence[Role]
    patterns: Sequence[str] = ()

    def __call__(self, names: Sequence[str]) -> int:
        """How many of them are among these names."""
        by_role = sum(bool(role.candidates(names)) for role in self.roles)
        return by_role + sum(bool(expand(pattern, names)) for pattern in self.patterns)


def describe_columns(columns: dict[str, str]) -> str:
    each = ", ".join(f"{role.replace('_', ' ')} {quote(name)}" for role, name in columns.items())
    return f"Columns: {each}."
