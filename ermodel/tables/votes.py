"""The validated votes of a call."""

from dataclasses import dataclass

from ermodel.arrays import Floats, Ints
from ermodel.tables.account import Account
from ermodel.tables.scale import Scale
from ermodel.tables.units import Units


@dataclass(frozen=True, eq=False)
class Votes:
    """Valid votes, sorted by proposal, assessor and grade. Every proposal and assessor has one."""

    units: Units
    assessors: tuple[str, ...]  # unique names
    panels: tuple[str, ...]  # empty without a panel column
    proposal: Ints  # per vote, a row of `units`
    assessor: Ints  # per vote, a position in `assessors`
    grade: Floats  # per vote, in the user's own direction
    panel: Ints  # per proposal, a position in `panels`; zeros without panels
    scale: Scale
    account: Account
