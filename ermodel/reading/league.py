"""Read a league table."""

from dataclasses import replace

from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.adjust import checked
from ermodel.reading.estimates import read_estimates
from ermodel.reading.events import read_events
from ermodel.reading.labels import labelled_rows
from ermodel.reading.measures import Entries
from ermodel.reading.roles import Role, Wanted, describe_columns, find_columns
from ermodel.reading.selection import Selection
from ermodel.reading.sources import FileOrFrame, Table
from ermodel.tables import League
from ermodel.tables.notation import number
from ermodel.tables.options import BEST, choice, require_best, switch
from ermodel.tables.values import text_of, texts_of
from ermodel.text.wording import option, quoted

# For each kind of measure, the columns that can say how precise it is. A size goes with any.
COMPANIONS = {
    "estimate": ("se", "sd", "lower"),
    "events": ("expected", "expected_percent", "exposure"),
}


def read_league(
    source: FileOrFrame,
    *,
    unit: object = None,
    estimate: object = None,
    se: object = None,
    lower: object = None,
    upper: object = None,
    confidence: object = None,
    size: object = None,
    sd: object = None,
    events: object = None,
    expected: object = None,
    expected_percent: object = None,
    exposure: object = None,
    best: str | None = None,
    add_rows: bool = False,
    adjust: object = None,
    **common: object,
) -> League:
    """Read and validate estimates or events: a row for each unit, or for each individual.

    docs/input.md describes the options. Any mistake raises InputError.
    """
    names = options.column_names(unit=unit, estimate=estimate, events=events, se=se, sd=sd)
    names |= options.column_names(lower=lower, upper=upper, size=size, expected=expected)
    names |= options.column_names(expected_percent=expected_percent, exposure=exposure)
    level, add_rows = _confidence(confidence), switch("add_rows", add_rows)
    if bool(lower) != bool(upper) or (level and not lower):
        raise InputError(f"An interval needs both {option('lower')} and {option('upper')}.")
    direction = choice("best", best, BEST)
    selection = Selection.of(common)
    # Once the measure is named, a column that was not named plays no part.
    guess = not (names["estimate"] or names["events"])
    unnamed = {"unit", *(names.keys() - {"lower", "upper"} if guess else ())}
    roles = [Role(role, name) for role, name in names.items() if name or role in unnamed]
    table = selection.only_sheet(source, Wanted(roles))

    columns = find_columns(table, roles, ["unit"])
    measure = _measure(table, columns)
    direction = require_best(direction, table.source, f"values of {columns[measure]!r}")
    table = selection.rows(table, {"unit": columns["unit"]})
    table = labelled_rows(table, [columns["unit"]], [columns[measure]], selection.log)
    entries = Entries(table, columns, selection, adjust)
    if measure == "events":
        league = read_events(entries, direction, add_rows)
    elif add_rows:
        raise InputError(f"{option('add_rows')} is for events: estimates do not add up.")
    else:
        league = read_estimates(entries, direction, level or 0.95)

    facts = [*league.account.facts, f"{direction.title()} is best.", describe_columns(columns)]
    used: dict[str, object] = {
        **names,
        "best": direction,
        "confidence": level,
        "add_rows": add_rows,
    }
    used |= {"adjust": texts_of(adjust)}
    if cases := league.cases:
        facts += checked(cases.columns, cases.unit, table.source, "unit")
        league = replace(league, cases_sha256=cases.sha256())
    return replace(league, account=selection.account(table.source, facts, league.units, **used))


def _confidence(value: object) -> float | None:
    level = number(text_of(value).removesuffix("%"))
    level = level / 100 if level >= 50 else level
    if value is not None and not 0.5 <= level < 1:
        raise InputError(f"{option('confidence')} takes a level such as 0.9 or 90%, not {value!r}.")
    return None if value is None else level


def _measure(table: Table, columns: dict[str, str]) -> str:
    """Whether estimates or events are ranked, given columns that go together."""
    measures = [measure for measure in COMPANIONS if measure in columns]
    if len(measures) != 1:
        raise InputError(
            f"{table.source}: name the column to rank with either {option('estimate')} or "
            f"{option('events')}. The columns are {quoted(table.columns, 30)}."
        )
    measure = measures[0]
    others = [role for role in columns if role not in ("unit", "size", "upper", measure)]
    if stray := [role for role in others if role not in COMPANIONS[measure]]:
        raise InputError(f"{option(stray[0])} does not go with {option(measure)}. Leave it out.")
    if len(others) > 1:
        raise InputError(f"Give either {option(others[0])} or {option(others[1])}, not both.")
    return measure
