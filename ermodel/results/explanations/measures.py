"""From the own result of a hospital, a site or the like to its estimate."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.arrays import Floats
from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.sheet import Section, ledger
from ermodel.tables import League, Survey
from ermodel.text.cells import number_format
from ermodel.text.wording import counted

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

ADJUSTED = "Allowance for its circumstances"


class MeasureGrounds(Grounds):
    quantity = "estimate"

    def __init__(self, fit: "Ranking") -> None:
        super().__init__(fit)
        data, columns = fit.data, fit._columns
        # The estimates of a user's own model, or of given draws, may be on any scale.
        rates = fit.has_centre and isinstance(data, League) and data.likelihood == "binomial"
        self._times, self.unit = (100, "%") if rates else (1, "")
        estimate = self._times * columns["estimate"]
        typical = number_format(pd.Series(estimate)).format(np.median(abs(estimate)))
        self.decimals = 15 if "e" in typical else len(typical.partition(".")[2])
        steps = {"Its own result": "raw", ADJUSTED: "adjusted", "Allowance for luck": "estimate"}
        self._after = {
            step: self._times * columns[name]
            for step, name in steps.items()
            if fit.has_centre and name in columns
        }
        self._best = fit.spec.best(data)

    def natural(self, effects: Floats) -> Floats:
        return self._times * self.fit.posterior.model.natural(effects)

    def of_value(self, value: float) -> str:
        """One on the scale of the table's `estimate`."""
        return self.figure(self._times * value)

    def sections(self, row: int) -> list[Section]:
        fit, noun = self.fit, self.fit.data.units.noun
        value, low, high = (
            self.of_value(fit._columns[f"estimate{end}"][row]) for end in ("", "_low", "_high")
        )
        estimate = (
            f"The best guess at its true value is {value}, where {self._best} is best. There is a "
            f"{100 * fit.settings.level:g}% chance that it lies between {low} and {high}."
        )
        steps = self.steps(row)
        if not (steps and np.isfinite(list(steps.values())).all()):
            return [Section("Its estimate", [*self._data(row), estimate])]
        usual = f"usual for a {noun} of its size" if fit.depends_on_size else f"usual for a {noun}"
        after = [
            f"Any result is partly luck, so it is moved towards what is {usual}. The less data "
            f"there is, the further it moves. So two {noun}s with the same result can end "
            "differently.",
            estimate,
        ]
        if ADJUSTED in steps:
            after.insert(
                0,
                f"So that like is compared with like, the result is restated as if the {noun} had "
                "the usual circumstances, such as the usual mix of cases.",
            )
        rows = ledger(steps, "Estimate", self.decimals, self.unit)
        return [Section("Its result, and what was made of it", self._data(row), rows, after)]

    def _data(self, row: int) -> list[str]:
        data, columns = self.fit.data, self.fit._columns
        if isinstance(data, Survey):
            effort = columns["effort"][row]
            count = f"Its count was {columns['raw'][row] * effort:,.0f}"
            return [f"{count}, for an effort of {effort:,.6g}. Its result is the count per effort."]
        if not isinstance(data, League):
            return []
        observed = data.observed[row]
        if data.se is not None:
            return [f"It measured {observed:,.6g}, with a standard error of {data.se[row]:,.3g}."]
        events = f"It had {counted(observed, 'event')}"
        if data.likelihood == "binomial" or data.expected is None:
            return [f"{events} in {counted(columns['size'][row], 'case')}."]
        base = f"{data.expected[row]:,.6g}"
        against = f"in an exposure of {base}" if data.is_exposure else f"against {base} expected"
        return [f"{events} {against}. Its result is the one divided by the other."]
