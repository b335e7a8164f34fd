"""The result of a simulation study."""

from dataclasses import dataclass

import pandas as pd

from ermodel.results.result import Result
from ermodel.text.terminal import paragraphs, study_lines


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Result):
    """`table` has a row for each scenario, method and measure: its `mean`, `mcse`, `replicates`."""

    name: str
    seed: int
    _means: pd.DataFrame
    question: str = ""

    title, plot_kind = "Simulation study", "study"

    @property
    def _table(self) -> pd.DataFrame:
        return self._means

    @property
    def background(self) -> list[str]:
        return [
            f"Study {self.name}: {self.question}.",
            f"Means with their Monte Carlo errors, over up to "
            f"{self._means['replicates'].max():,} replicates of each scenario (seed {self.seed}).",
        ]

    def body(self, rows: int | None) -> str:
        return paragraphs(self.background, study_lines(self.table))
