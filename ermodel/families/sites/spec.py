"""The choice of survey model."""

from dataclasses import dataclass

from ermodel.arrays import Arrays
from ermodel.families.league.adjustment import adjusted_survey
from ermodel.families.league.bayesian import Bayesian
from ermodel.families.league.hierarchy import Hierarchy, UnitData
from ermodel.families.league.likelihoods import Poisson
from ermodel.families.league.spec import Method, TailChoice, check_adjustable, check_method
from ermodel.families.league.tails import TAILS
from ermodel.families.sites.bootstrap import Bootstrap
from ermodel.families.sites.visits import Visits, totals
from ermodel.tables.scale import Best
from ermodel.tables.survey import Survey


@dataclass(frozen=True)
class SitesSpec:
    method: Method = "bayes"
    tails: TailChoice = "heavy"

    def __post_init__(self) -> None:
        check_method(self.method, self.tails)

    def build(self, data: Survey) -> Hierarchy:
        data, adjustment = adjusted_survey(data)
        check_adjustable(self.method, adjustment)
        counts = Poisson(1, *totals(data))
        if self.method == "empirical":
            return Bootstrap(counts)
        likelihood = Visits.of(data) if _revisited(data) else counts
        return Bayesian(
            UnitData(likelihood, tails=TAILS[self.tails], adjustment=adjustment), ["constant"]
        )

    def best(self, data: Survey) -> Best:
        return "high"

    def columns(self, data: Survey) -> Arrays:
        count, effort = totals(data)
        return {"raw": count / effort, "effort": effort}

    def describe(self, data: Survey) -> list[str]:
        if self.method == "bayes":
            scatter = " and extra scatter between visits" if _revisited(data) else ""
            model = f"Model: Poisson counts per unit of effort, with {self.tails} tails{scatter}."
            adjustment = adjusted_survey(data)[1]
            return [model, *(adjustment.notes if adjustment else ())]
        lines = ["Model: shrunken log rates with a parametric bootstrap, by the empirical method."]
        if (totals(data)[0] == 0).mean() > 0.5:
            lines.append(
                "Most sites have a count of zero, and this method favours those of them with the "
                "least effort. The default method is the better choice."
            )
        if _revisited(data):
            lines.append(
                "This method uses each site's total alone. If visits scatter more than Poisson "
                "counts do, its intervals are too narrow; the default method allows for that."
            )
        return lines


def _revisited(data: Survey) -> bool:
    return len(data.count) > len(data.units)
