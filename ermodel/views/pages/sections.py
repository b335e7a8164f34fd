"""The parts of a report that go with one fit: its reliability, assessors and diagnostics."""

from dataclasses import asdict, dataclass, field

import pandas as pd

from ermodel.errors import InputError
from ermodel.results import evidence
from ermodel.results.checks.coverage import Coverage
from ermodel.results.families.centred import CentredRanking
from ermodel.results.families.panel import PanelRanking
from ermodel.results.ranking import Ranking
from ermodel.results.standings import Standings
from ermodel.text.columns import at_level
from ermodel.text.wording import counted, listing
from ermodel.views.pages.grids import Grid, in_words, titled_grid, worded_grid
from ermodel.views.pages.pictures import Picture, pictures
from ermodel.views.plots.kinds import has_chains

MEANINGS = {
    "tau_proposal": "spread between proposals",
    "tau_assessor": "spread of assessors' leniency or views",
    "tau_view": "spread of assessors' views",
    "tau_panel": "spread between panels",
    "s": "noise in one vote, in all",
    "sigma": "residual noise",
    "theta": "the effects",
    "nu": "assessors' leniency",
    "gamma": "panels' effects",
    "tau": "spread about the centre",
    **{f"beta[{term}]": f"the centre's {term}" for term in ("level", "slope", "curvature")},
    "delta": "change of spread with size",
    "scatter": "extra scatter between visits",
}


@dataclass(frozen=True)
class Block:
    """Sentences, then plots, then a table."""

    heading: str = ""
    sentences: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    grid: Grid | None = None


def reviews(standings: Standings, illustrated: bool) -> list[Block]:
    fit = standings.fit
    reliability = Block(sentences=fit.reliability().findings)
    if not isinstance(fit, PanelRanking):
        return [reliability]
    assessors = fit.assessors()
    plots = pictures(standings, ("leniency",) * illustrated)
    table = assessors.table
    shown = worded_grid(table, dict.fromkeys(table.select_dtypes("float").columns, "{:z.2f}"))
    sentences = [in_words(line, table) for line in assessors.findings]
    return [reliability, _design(fit.design()), Block("Assessors", sentences, plots, shown)]


def centre(fit: Ranking) -> list[Block]:
    if not isinstance(fit, CentredRanking):
        return []
    sentence = "On the scale of the effects, where higher is better; tau is the spread."
    if fit.spec.best(fit.data) == "low":
        sentence += " Low is best in the data, so the centre's terms have their signs reversed."
    if fit.coefficient_draws():
        sentence += " The adjusted columns' rows instead give the change in the outcome itself."
    sentence += at_level(" The intervals are of 90%.", fit.settings.level)
    shown = titled_grid(fit.coefficients.reset_index(names="term"))
    return [Block("The fitted centre and spread", [sentence], grid=shown)]


def diagnostics(standings: Standings, illustrated: bool) -> list[Block]:
    fit, blocks = standings.fit, []
    if has_chains(standings):
        plots = pictures(standings, ("trace",) * illustrated)
        blocks += [_parameters(standings), Block(pictures=plots), _rounds(fit)]
    heading = "Does the model fit the data?"
    try:
        plots = pictures(standings, ("predictive",) * illustrated)
    except InputError as error:
        return [*blocks, Block(heading, [str(error)])]
    return [*blocks, Block(heading, pictures=plots)] if plots else blocks


def _design(design: Coverage) -> Block:
    table = design.table
    few = table.loc[table["few_votes"], "proposal"].tolist()
    thin = [f"Those with few assessors: {listing(few, 30)}."] if 0 < len(few) < len(table) else []
    return Block("Who read what", [" ".join(design.findings), *thin])


def _parameters(standings: Standings) -> Block:
    fit, whose = standings.fit, "the" if standings.panel is None else "this panel's"
    table, settings = evidence.summarise(evidence.series(fit)), fit.settings
    own_model = fit.posterior.model.repeats == 1
    page = pd.concat([table, pd.DataFrame([asdict(fit.diagnostics.rounds[-1])])])
    names = [
        name if count == 1 else f"{name} (worst of {count})"
        for name, count in table.pop("elements").items()
    ]
    meanings = ["" if own_model else MEANINGS.get(name, "") for name in table.index]
    table.insert(0, "parameter", names)
    if any(meanings):
        table.insert(1, "meaning", meanings)
    sentences = [
        f"R-hat compares the chains, and should be at most {settings.rhat_threshold:g}. ESS is how "
        f"many independent values they are worth, and should be at least {settings.min_ess:,g}. "
        "MCSE is the simulation's error in the mean.",
        f"Of a long vector, {counted(evidence.ELEMENTS, 'element')} are checked here. The verdict "
        "covers every value that the chains sampled, and this table also has values that are "
        f"derived from those. Over both, {whose} worst R-hat is {page['rhat'].max():.3f} and the "
        f"worst ESS is {min(page['ess_bulk'].min(), page['ess_tail'].min()):,.0f}.",
    ]
    return Block("Parameters", sentences, grid=titled_grid(table))


def _rounds(fit: Ranking) -> Block:
    table = pd.DataFrame(map(asdict, fit.diagnostics.rounds))
    table["problems"] = ["; ".join(own) or "none" for own in table["problems"]]
    sentence = "Each row gives the verdict's figures after that round."
    sentence += " Only the last counts, since it replaces the others." * (len(table) > 1)
    return Block("Rounds of sampling", [sentence], grid=titled_grid(table))
