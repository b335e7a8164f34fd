"""Who could write a call's next reviews, going by the votes so far."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.decisions.contests import everyone
from ermodel.errors import InputError
from ermodel.reading.staffing import read_list
from ermodel.results.plans.staff import Staff, blank_sheet
from ermodel.tables import Votes
from ermodel.text.wording import option


@dataclass(frozen=True, eq=False)
class Readers:
    """The options of `next_reviews` that are about people."""

    votes: Votes
    assessors: Any
    conflicts: Any
    load: int | None
    expertise: Any

    @property
    def most(self) -> Ints | None:
        """How many may read each proposal, if the user has said that there is nobody else."""
        return None if self.assessors is None else self._allowed.sum(axis=1)

    def sheet(self, needs: Ints, seed: int) -> pd.DataFrame:
        """A row for each review, indexed by its proposal. Those for someone new have no name."""
        proposal, names = np.zeros(0, dtype=int), []
        if (staff := self._staff) and (known := np.minimum(needs, self._allowed.sum(axis=1))).any():
            proposal, assessor = np.nonzero(staff.choose(known, self._allowed, seed, self._read))
            names = [staff.labels[k] for k in assessor]
        new = np.repeat(np.arange(len(needs)), needs - np.bincount(proposal, minlength=len(needs)))
        rows = np.append(proposal, new)
        sheet = blank_sheet(self.votes.units, rows, names + [""] * len(new))
        return sheet.set_axis(rows).sort_index(kind="stable")

    def as_read(self, sheet: pd.DataFrame) -> pd.DataFrame:
        """With the user's own column names, so that one set of options reads every round."""
        options = self.votes.account.options
        if criteria := options.get("criteria"):
            sheet = sheet.drop(columns="grade").assign(**dict.fromkeys(criteria, np.nan))
        sheet = sheet.assign(**dict.fromkeys(self._of_each_vote, np.nan))
        named = {
            role: options[role]
            for role in sheet
            if role in options and role not in (criteria or ())
        }
        return sheet.rename(columns=named).reset_index(drop=True)

    @property
    def _of_each_vote(self) -> list[str]:
        """The adjusted columns that differ within a proposal, and so cannot come from `info`."""
        votes = self.votes
        return [name for name in votes.adjust if replace(votes, adjust=(name,)).terms.within.any()]

    @property
    def _sharing(self) -> str:
        options = self.votes.account.options
        usual = "per-panel" if options.get("separate_panels") else "shared"
        return str(options.get("assessor_labels", usual))

    @cached_property
    def _cast(self) -> pd.DataFrame:
        """For each vote, its assessor's label as the user wrote it, and its panel if any."""
        votes, stated = self.votes, self.votes.account.options.get("assessor_labels")
        cast = votes.units.labels.iloc[votes.proposal].drop(columns="proposal")
        names = [votes.assessors[k] for k in votes.assessor]
        if stated == "per-panel" and votes.panels:
            names = [n.removeprefix(f"{p}/") for n, p in zip(names, cast["panel"], strict=True)]
        return cast.assign(assessor=names, load=np.nan)

    @cached_property
    def _staff(self) -> Staff | None:
        votes, given = self.votes, vars(self)
        if self._sharing == "per-proposal":
            for name in ("assessors", "conflicts", "load", "expertise"):
                if given[name] is not None:
                    raise InputError(
                        "The votes do not say who cast them, so nobody can be suggested. "
                        f"Leave out {option(name)}."
                    )
            return None
        seats = self._cast.drop_duplicates()
        if self.assessors is not None:
            seats = read_list(self.assessors, "assessor", "load")
        others = (*votes.account.people, *self._cast["assessor"].unique())
        terms = self.load, self.conflicts, self.expertise, others, self._sharing == "per-panel"
        return Staff(votes.units, seats, *terms)

    @cached_property
    def _read(self) -> Bools:
        assert self._staff
        return self._staff.marked(self.votes.proposal, self._cast["assessor"].tolist())

    @cached_property
    def _allowed(self) -> Bools:
        assert self._staff
        units = self.votes.units
        rows = dict(zip(everyone(units).names, range(len(units)), strict=False))
        declined = [(rows[name], who) for name, who in self.votes.account.declined if name in rows]
        proposal = np.array([row for row, _ in declined], dtype=int)
        recused = self._staff.marked(proposal, [who for _, who in declined])
        return self._staff.allowed & ~self._read & ~recused
