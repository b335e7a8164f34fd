"""Grade scales."""

from dataclasses import dataclass
from typing import Literal

from ermodel.arrays import Floats

Best = Literal["high", "low"]


@dataclass(frozen=True)
class Scale:
    """The range of the grades and which end is best. Letters count from 1, worst first."""

    low: float
    high: float
    best: Best
    letters: tuple[str, ...] = ()

    def upward(self, grades: Floats) -> Floats:
        """The grades on the same range, reflected if need be so that higher is better."""
        return grades if self.best == "high" else self.low + self.high - grades

    def describe(self) -> str:
        """The scale and its direction, in a sentence."""
        if self.letters:
            return f"Scale: {', '.join(self.letters)}, from worst to best."
        top = self.high if self.best == "high" else self.low
        return f"Scale: {self.low:g} to {self.high:g}, where {self.best} is best ({top:g})."
