"""The ranking of a league table."""

from functools import cached_property

from ermodel.arrays import Bools
from ermodel.decisions.flags import End
from ermodel.families.league.hierarchy import MIXED
from ermodel.families.league.spec import LeagueSpec, check_sizes
from ermodel.results.families.centred import CentredRanking
from ermodel.tables import League


class LeagueRanking(CentredRanking):
    """Hospitals, schools and the like, whose centre may depend on their size."""

    data: League
    spec: LeagueSpec

    @property
    def akaike_weights(self) -> dict[str, float]:
        """The weights of the line and the quadratic, whichever centre was fitted."""
        model = self._hierarchy
        if "curvature" not in model.matrix.names:
            check_sizes(self.data, "Weighing the line against the quadratic", 3)
            model = self.spec.with_centre("mixture").build(self.data)
        return dict(zip(MIXED, model.akaike.tolist(), strict=True))

    @cached_property
    def under_constant_centre(self) -> "LeagueRanking | None":
        """The same table fitted with a constant centre; None unless this one depends on size."""
        if not self.depends_on_size:
            return None
        draws = min(self.settings.draws, 400)  # no flag comes from the chains
        return self.refit(self.data, self.spec.with_centre("constant"), draws=draws)

    def _spared(self, end: End) -> Bools:
        return self.spec.spared(self.data, end, self._columns.get("adjusted", self._columns["raw"]))
