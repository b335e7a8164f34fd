"""The one registry of families. Each has a table of its own kind, and a subclass of `Ranking`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ermodel.decisions.aside import SetAside
from ermodel.families.base import Model, Spec
from ermodel.families.league.hierarchy import Hierarchy
from ermodel.reading import read_league, read_survey, read_votes
from ermodel.results.families.centred import SitesRanking
from ermodel.results.families.league import LeagueRanking
from ermodel.results.families.panel import PanelRanking
from ermodel.results.ranking import Data, Ranking
from ermodel.sampling.posterior import Posterior, restore
from ermodel.storage.fits import SavedFit
from ermodel.tables import League, Survey, Votes
from ermodel.tables.draws import Given


@dataclass(frozen=True)
class Family:
    name: str  # the report takes its method from a template of this name
    read: Callable[..., Any] | None  # with which `verify` reads the data again
    ranking: type[Ranking]
    plots: tuple[str, ...]  # those of the report, in order; the first is the default of `plot`
    model: type = Model  # what `ranking` needs; with any other, a fit is a plain `Ranking`
    raw: str | None = "raw value"  # what the column `raw` holds, if it holds anything
    shortlists: bool = False  # whether `ermodel decide --top` shortlists, and does not flag


PANEL_PLOTS = ("ranks", "effects", "slopes", "votes", "heatmap", "rankogram", "cumulative")
LEAGUE_PLOTS = (
    *("funnel", "pooling", "size", "ranks", "joint", "estimates", "pairs"),
    *("slopes", "heatmap", "cumulative"),
)
SITES_PLOTS = (
    *("effort", "chances", "funnel", "pooling", "estimates", "ranks", "joint", "pairs"),
    *("heatmap", "cumulative"),
)
GIVEN_PLOTS = (
    *("ranks", "joint", "chances", "estimates", "pairs", "funnel", "size"),
    *("heatmap", "rankogram", "cumulative"),
)
FAMILIES: dict[type, Family] = {
    Votes: Family("panel", read_votes, PanelRanking, PANEL_PLOTS, raw="average grade"),
    League: Family("league", read_league, LeagueRanking, LEAGUE_PLOTS, Hierarchy),
    Survey: Family("sites", read_survey, SitesRanking, SITES_PLOTS, Hierarchy, shortlists=True),
    Given: Family("draws", None, Ranking, GIVEN_PLOTS, raw=None),
}


def family_of(data: Data) -> Family:
    return FAMILIES[type(data)]


def ranking_of(data: Data, spec: Spec, posterior: Posterior) -> Ranking:
    family = family_of(data)
    suited = family.ranking if isinstance(posterior.model, family.model) else Ranking
    return suited(data, spec, posterior)


def restored(saved: SavedFit, quiet: bool, set_aside: SetAside) -> Ranking:
    settings = replace(saved.settings, quiet=quiet)
    posterior = restore(saved.spec.build(saved.data), settings, saved.chains)
    ranking = replace(ranking_of(saved.data, saved.spec, posterior), _set_aside=set_aside)
    # Taken from the file, so that any release on any machine shows the same table.
    vars(ranking).update(_table=saved.table, _columns=saved.columns)
    return ranking
