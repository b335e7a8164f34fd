"""What a decision record says. docs/formats.md describes it."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pandas as pd

from ermodel import __version__
from ermodel.decisions.contests import everyone
from ermodel.decisions.policy.entrants import values_of
from ermodel.decisions.policy.terms import Policy
from ermodel.errors import InputError
from ermodel.results.table import info_title, split_info
from ermodel.storage import formats
from ermodel.storage.classes import stored_name
from ermodel.storage.pool import pool_sha256
from ermodel.storage.records import Record
from ermodel.storage.values import stored_fields
from ermodel.tables import Units, Votes
from ermodel.tables.draws import Given
from ermodel.tables.people import People

if TYPE_CHECKING:
    from ermodel.results.decisions.base import Decision

LIBRARIES = ("numpy", "nutpie", "pymc", "scipy")
GROUNDS = (
    "panel",
    "raw",
    "effect",
    "er",
    "rank_q05",
    "rank_q25",
    "rank_q75",
    "rank_q95",
    "p_top",
    "p_bottom",
    "p_worse",
    "p_better",
)
OUTCOMES = ("cost", "group", "chance", "flagged", "shortlisted", "borderline", "spared")
POLICY = ("decided_by", "reason", "group_before", "chance_before", "turn")
# Rounded, so that the last bits of a sum, which differ between machines, do not change the hash.
DECIMALS = {
    **dict.fromkeys(("er", "p_top", "p_bottom", "p_worse", "p_better"), 6),
    "chance": 10,
    "chance_before": 10,
}
DIGITS = 7  # of figures on the user's own scale


def decision_record(decision: "Decision") -> Record:
    ranking = decision.ranking
    fits = list(ranking.values()) if isinstance(ranking, Mapping) else [ranking]
    data, settings = decision.ranking.data, stored_fields(fits[0].settings)
    del settings["quiet"]
    private = People(data).private_options() if isinstance(data, Votes) else []
    options = {name: own for name, own in data.account.options.items() if name not in private}
    units = _entries(decision.table, data.units)
    if policy := decision.terms.get("policy"):
        cells = values_of(data.units, Policy.of(**policy))
        by_name = dict(zip(everyone(data.units).names, cells, strict=False))
        units = [unit | {"values": by_name[unit["name"]]} for unit in units]
    content = {
        **formats.header(formats.DECISION),
        "kind": decision.kind,
        "data": {
            "kind": stored_name(data),
            "sha256": data.sha256(),
            "options": options,
            "private_options": private,
        },
        "model": fits[0].spec,
        "settings": settings,
        "converged": all(fit.diagnostics.converged for fit in fits),
        "versions": {"ermodel": __version__, **{name: version(name) for name in LIBRARIES}},
        "terms": decision.terms,
        "noun": data.units.noun,
        "units": units,
        **({"pool_sha256": pool_sha256(units)} if decision.kind == "funding" else {}),
        "not_ranked": everyone(data.units).names[len(data.units) :],
        **decision._particulars(),
    }
    return Record.of(content)


def recorded_table(decision: dict[str, Any], data: Any) -> pd.DataFrame:
    """The decision's table as its record has it, with the joined columns of any `data`."""
    entries = pd.DataFrame(decision["units"])
    columns = ["label", *(name for name in (*GROUNDS, *OUTCOMES, *POLICY) if name in entries)]
    table = entries[columns].rename(columns={"label": decision["noun"]})
    whole = table.filter(regex="^(rank_q..|turn)$").columns  # which the ineligible lack
    table = (
        table.astype(dict.fromkeys(whole, "Int64")) if table[whole].isna().any(axis=None) else table
    )
    if not decision["converged"]:
        table["converged"] = False
    if isinstance(data, Given):  # the mean of the draws is both
        table.insert(1, "estimate", table["raw"])
    if data is not None:
        rows = pd.Index(everyone(data.units).names).get_indexer(pd.Index(entries["name"]))
        for name, column in data.units.info.items():
            table[info_title(name, table)] = column.to_numpy()[rows]
    return table


def significant(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _entries(table: pd.DataFrame, units: Units) -> list[dict[Any, Any]]:
    own, _ = split_info(table, units)
    entries = own[[name for name in (*GROUNDS, *OUTCOMES, *POLICY) if name in own]].round(DECIMALS)
    entries[["raw", "effect"]] = entries[["raw", "effect"]].map(significant)
    applicants = everyone(units)
    if len(set(applicants.names)) < len(applicants):
        raise InputError("Two labels read alike as panel/label. Take the / out of a panel's name.")
    name_of = dict(zip(zip(*applicants.words(), strict=True), applicants.names, strict=True))
    names = [name_of[key] for key in zip(*(table[part] for part in units.labels), strict=True)]
    return entries.assign(name=names, label=table[units.noun]).to_dict("records")
