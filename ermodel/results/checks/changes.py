"""Which groups change when a call is fitted again in another way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ermodel.progress import progress
from ermodel.results.checks.base import Check
from ermodel.results.decisions.refits import NOTABLE, Refit, outcome
from ermodel.text.wording import counted, listing


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Check):
    """A row for each proposal that a refit moves, or may move if the row is `borderline`."""

    plot_kind = "changes"

    _refits: pd.DataFrame

    @property
    def refits(self) -> pd.DataFrame:
        """A row for each refit: how many proposals changed, or why it could not be compared."""
        return self._refits.copy()

    def _shown(self) -> list[pd.DataFrame]:
        refits = self._refits if self._refits["note"].any() else self._refits.drop(columns="note")
        return [refits, self._rows]


def refitted(
    cases: list[Refit], varied: str, when: str, funding: Mapping[str, Any]
) -> tuple[pd.DataFrame, tuple[str, ...], pd.DataFrame]:
    """The changes, their sentences and the refits. The column `varied` names each refit."""
    cap, insist = funding.get("cap"), funding.get("allow_unconverged", False)
    changes, refits = [], []
    with progress(not cases[0].decisions[0].ranking.settings.quiet) as report:
        for done, case in enumerate(cases):
            report(f"Fitting again, {done + 1} of {len(cases)}", done / len(cases))
            moved, figures = outcome(case, cap, insist)
            moved.insert(0, varied, case.name)
            changes.append(moved)
            refits.append({varied: case.name, **({"panel": case.panel} if case.panel else {})})
            refits[-1] |= figures
    table = pd.concat([own for own in changes if len(own)] or changes[:1], ignore_index=True)
    each = pd.DataFrame(refits).astype({"changed": "Int64", "borderline": "Int64"})
    sentences = tuple(_sentences(table, each, funding.get("rule", ""), when))
    return table.drop(columns="was_borderline"), sentences, each


def _sentences(changes: pd.DataFrame, refits: pd.DataFrame, rule: str, when: str) -> list[str]:
    """What the two tables come to. `when` says which refits there were."""
    firm, labels = changes[~changes["borderline"]], ["proposal", "panel"]
    moved = len(firm.filter(labels).drop_duplicates())
    unsure = len(changes.filter(labels).drop_duplicates()) - moved
    what = f"a chance that moves by {NOTABLE} or more" if rule == "probability" else "another group"
    skipped = refits[refits["changed"].isna()]
    lines = []
    if len(skipped) < len(refits):
        who = counted(moved, "proposal") if moved else "no proposal"
        lines.append(f"{when}, {who} {'get' if moved > 1 else 'gets'} {what}.")
    if changes["borderline"].any():
        more = f" They add {counted(unsure, 'proposal')}." if unsure else ""
        lines.append(
            "Borderline rows are too close to the line to call, and are not counted as changes."
            f"{more} A higher cap (--cap) settles more of them."
        )
    if (changes["new_group"] == "unranked").any():
        lines.append("A proposal left with no vote is unranked, and the others share the places.")
    if len(skipped):
        names = listing(list(dict.fromkeys(skipped.iloc[:, 0])))
        lines.append(f"Not compared, for the reason in each note: {names}.")
    return lines
