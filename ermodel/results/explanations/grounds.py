"""What a unit's own data say, and how a fit got from there to its estimate."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from ermodel.arrays import Floats
from ermodel.results.explanations.sheet import Section

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


class Grounds(ABC):
    """For all the units of one fit, each known by its row."""

    quantity: str  # what the estimate is called
    decimals: int
    unit = ""
    _after: dict[str, Floats]  # each unit's value after each step; the last is the estimate

    def __init__(self, fit: "Ranking") -> None:
        self.fit = fit

    @abstractmethod
    def sections(self, row: int) -> list[Section]: ...

    @abstractmethod
    def natural(self, effects: Floats) -> Floats:
        """Effects on the scale of the estimate."""

    def steps(self, row: int) -> dict[str, float]:
        return {name: float(values[row]) for name, values in self._after.items()}

    def figure(self, value: float) -> str:
        return f"{round(float(value), self.decimals):z,.{self.decimals}f}{self.unit}"

    def of_effect(self, effect: float) -> str:
        return self.figure(self.natural(np.array([effect]))[0])
