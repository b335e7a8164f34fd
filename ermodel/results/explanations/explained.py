"""What a result that can be explained offers."""

from abc import abstractmethod
from collections.abc import Iterator

import pandas as pd

from ermodel.results.explanations.explainer import Explainer
from ermodel.results.explanations.files import write_sheets
from ermodel.results.explanations.sheet import Explanation
from ermodel.results.result import Result
from ermodel.storage.staging import Location, located


class Explained(Result):
    def explain(self, label: object) -> Explanation:
        """Why one unit is where it is, in plain words. It names no assessor and no other unit.

        >>> print(decision.explain("P07"))
        >>> decision.explain("P07").report("P07.html")
        """
        return self._explainer.find(label)

    def explanations(self) -> Iterator[Explanation]:
        """That of each row of the table, and then of each unit that was set aside or not ranked."""
        return map(self._explainer.explain, self._explainer.names)

    def write_sheets(self, folder: Location) -> pd.DataFrame:
        """Write a page for every unit and every assessor into a new folder, and list the files."""
        return write_sheets(self._explainer, located(folder))

    @property
    @abstractmethod
    def _explainer(self) -> Explainer: ...
