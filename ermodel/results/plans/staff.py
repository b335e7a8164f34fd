"""Who may read what, and the sheet that says who is to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.planning.linking import link
from ermodel.planning.matching import Shortage, Task, match
from ermodel.reading.staffing import Grid
from ermodel.tables import Units
from ermodel.tables.options import whole
from ermodel.text.wording import counted, fold, option, quoted

MOST_PAIRS = 50_000_000  # of a proposal and an assessor


@dataclass(frozen=True, eq=False)
class Staff:
    """The assessors of a call. Every matrix is (proposals, assessors)."""

    units: Units
    seats: pd.DataFrame  # `assessor`, `load` and perhaps `panel`, as `read_list` gives them
    load: int | None  # of those who have none of their own
    conflicts: Any
    expertise: Any
    others: tuple[str, ...] = ()  # assessors whom the conflicts may name, though they have no seat
    per_panel: bool = False  # whether a label means another person in each panel

    def __post_init__(self) -> None:
        if self.load is not None:
            whole("load", self.load, 1)
        if "panel" in self.seats and "panel" not in self.units.labels:
            raise InputError("The assessors have panels, so the proposals need a column 'panel'.")
        if len(self.units) * len(self.labels) > MOST_PAIRS:
            raise InputError(
                f"{len(self.units):,} proposals and {len(self.labels):,} assessors make more than "
                f"{MOST_PAIRS:,} pairs. Take one panel at a time, or fewer {option('assessors')}."
            )

    @cached_property
    def labels(self) -> list[str]:
        return self._people["assessor"].tolist()

    @cached_property
    def loads(self) -> Ints:
        """The most that each may be given."""
        usual = len(self.units) if self.load is None else self.load
        return self._people["load"].fillna(usual).clip(upper=len(self.units)).to_numpy(dtype=int)

    @cached_property
    def allowed(self) -> Bools:
        """The pairs with no conflict, within a panel if the assessors have those."""
        return (
            self._seated & ~self._grid.conflicts(self.conflicts)[:, self._label] & (self.loads > 0)
        )

    @cached_property
    def scores(self) -> Any:
        scores = self._grid.expertise(self.expertise)
        return None if scores is None else scores[:, self._label]

    def marked(self, proposal: Ints, labels: list[str]) -> Bools:
        """These pairs, but for those of assessors who have no seat."""
        known = pd.Index(map(fold, self._grid.assessors))
        found = np.zeros((len(self.units), len(known) + 1), dtype=bool)
        found[proposal, known.get_indexer(pd.Index(map(fold, labels)))] = True
        return found[:, self._label] & self._seated

    def choose(self, needs: Ints, allowed: Bools, seed: int, earlier: Bools | None = None) -> Bools:
        """Who is to read what, or a refusal that names the constraint that cannot be met."""
        stated = self.load is not None or self._people["load"].notna().any()
        task = Task(needs, self.loads, allowed & (needs > 0)[:, None], self.scores, even=not stated)
        rng = np.random.default_rng(whole("seed", seed, 0))
        self._check_counts(task)
        if isinstance(found := match(task, rng), Shortage):
            raise InputError(
                f"{self._named(found.proposals)} cannot be given {found.needed:,} reviews: "
                f"the loads of those who may read them "
                f"({quoted([self.labels[k] for k in found.assessors])}) allow {found.available:,}. "
                "Raise those loads, add assessors, or ask for fewer reviews."
            )
        return link(task, found, earlier, rng)

    def _check_counts(self, task: Task) -> None:
        eligible = task.allowed.sum(axis=1)
        if (short := np.flatnonzero(eligible < task.needs)).size:
            more = f" So it is with {counted(len(short) - 1, 'other proposal')}." * (len(short) > 1)
            raise InputError(
                f"{self._named(short[:1])} needs {counted(task.needs[short[0]], 'review')}, but "
                f"only {eligible[short[0]]:,} of {counted(len(self.labels), 'assessor')} may read "
                f"it, after conflicts and panels.{more} Add assessors, or ask for fewer reviews."
            )
        if task.loads.sum() < task.needs.sum():
            raise InputError(
                f"{counted(task.needs.sum(), 'review')} are needed, but the assessors' loads add "
                f"up to {task.loads.sum():,}. Raise {option('load')}, add assessors, or ask for "
                "fewer reviews."
            )

    def _named(self, rows: Ints) -> str:
        return f"Proposal{'s' * (len(rows) > 1)} {quoted(self.units.take(rows).names)}"

    @cached_property
    def _person(self) -> Ints:
        """For each seat, who has it."""
        keys = ["assessor", "panel"] if self.per_panel and "panel" in self.seats else ["assessor"]
        return self.seats.groupby(keys, sort=False).ngroup().to_numpy()

    @cached_property
    def _people(self) -> pd.DataFrame:
        return self.seats.iloc[np.unique(self._person, return_index=True)[1]]

    @cached_property
    def _label(self) -> Ints:
        """For each assessor, their column in the grid."""
        return pd.factorize(self._people["assessor"])[0]

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self.units, list(dict.fromkeys(self.labels)), self.others)

    @cached_property
    def _seated(self) -> Bools:
        if "panel" not in self.seats:
            return np.ones((len(self.units), len(self.labels)), dtype=bool)
        panel, names = pd.factorize(self.units.labels["panel"].map(fold))
        seated = np.zeros((len(names) + 1, len(self.labels)), dtype=bool)  # -1: not in this call
        seated[
            pd.Index(names).get_indexer(pd.Index(self.seats["panel"].map(fold))), self._person
        ] = True
        return seated[panel]


def blank_sheet(units: Units, proposal: Ints, assessors: list[str]) -> pd.DataFrame:
    """A row for each review, in the long layout of votes, with its grade still to be filled in."""
    labels = units.labels.iloc[proposal].reset_index(drop=True)
    return labels.assign(assessor=pd.array(assessors, dtype="str"), grade=np.nan)
