"""The parts of a report that go with one fit: its reliability, assessors and diagnostics."""

from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from ermodel.errors import InputError
from ermodel.results import evidence
from ermodel.results.coverage import Coverage
from ermodel.tables import Votes
from ermodel.text.wording import counted, listing
from ermodel.views.pages.grids import Grid, grid
from ermodel.views.pages.pictures import Picture, pictures
from ermodel.views.plots.kinds import has_chains
from ermodel.views.subject import Subject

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
HEADINGS = {
    "rhat": "R-hat",
    "ess_bulk": "Bulk ESS",
    "ess_tail": "Tail ESS",
    "mcse": "MCSE",
    "sd": "SD",
    "action": "Round",
    "draws": "Draws per chain",
}
FORMATS = {
    **dict.fromkeys(["Mean", "SD"], "{:#.3g}"),
    **dict.fromkeys(["Bulk ESS", "Tail ESS"], "{:,.0f}"),
    "R-hat": "{:.3f}",
    "MCSE": "{:.2g}",
}


@dataclass(frozen=True)
class Block:
    """Sentences, then plots, then a table."""

    heading: str = ""
    sentences: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    grid: Grid | None = None


def reviews(subject: Subject, illustrated: bool) -> list[Block]:
    fit = subject.fit
    reliability = Block(sentences=fit.reliability().findings)
    if not isinstance(fit.data, Votes):
        return [reliability]
    assessors = fit.assessors()
    plots = pictures(subject, ("leniency",) * illustrated)
    table = assessors.table.rename(columns=_as_words)
    shown = grid(table, dict.fromkeys(table.select_dtypes("float").columns, "{:z.2f}"))
    sentences = list(map(_as_words, assessors.findings))
    return [reliability, _design(fit.design()), Block("Assessors", sentences, plots, shown)]


def centre(fit: Any) -> list[Block]:
    if not fit.has_centre:
        return []
    names = {"index": "Term", "value": "Median", "value_low": "5%", "value_high": "95%"}
    table = fit.coefficients.reset_index().rename(columns=names)
    sentence = "On the scale of the effects, where higher is better; tau is the spread."
    formats = dict.fromkeys(names.values(), "{:#.3g}")
    return [Block("The fitted centre and spread", [sentence], grid=grid(table, formats))]


def verdict(lines: list[Subject]) -> list[str]:
    """On the fit that these lines share: a plain sentence, and then the details."""
    if not lines[0].converged:
        plain = "The simulation did not settle, so another run could give other results."
    elif has_chains(lines[0]):
        plain = "The simulation is sound: independent runs of it agree, and it ran long enough."
    else:
        plain = "The draws were not made in chains, so there is no convergence to check."
    error, draws = max(s["er_mcse"].max() for s in lines), min(s.ranks.draws for s in lines)
    precision = (
        f"The table rests on {'at least ' * (len(lines) > 1)}{draws:,} draws of the effects, and "
        f"the Monte Carlo error of an expected rank is at most {error:.2g}."
    )
    return [plain, str(lines[0].fit.diagnostics), precision]


def diagnostics(subject: Subject, illustrated: bool) -> list[Block]:
    fit, blocks = subject.fit, []
    if has_chains(subject):
        plots = pictures(subject, ("trace",) * illustrated)
        blocks += [_parameters(fit), Block(pictures=plots), _rounds(fit)]
    heading = "Does the model fit the data?"
    try:
        plots = pictures(subject, ("predictive",) * illustrated)
    except InputError as error:
        return [*blocks, Block(heading, [str(error)])]
    return [*blocks, Block(heading, pictures=plots)] if plots else blocks


def _as_words(text: str) -> str:
    """A column's name, or a sentence about one, for a reader who is not a programmer."""
    return text[:1].upper() + text[1:].replace("_", " ")


def _design(design: Coverage) -> Block:
    table = design.table
    few = table.loc[table["few_votes"], "proposal"].tolist()
    thin = [f"Those with few assessors: {listing(few, 30)}."] if 0 < len(few) < len(table) else []
    return Block("Who read what", [" ".join(design.findings), *thin])


def _parameters(fit: Any) -> Block:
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
        f"many independent draws they are worth, and should be at least {settings.min_ess:,g}. "
        "MCSE is the simulation's error in the mean.",
        f"Of a long vector, {counted(evidence.ELEMENTS, 'element')} are checked here. The verdict "
        "covers every value that the chains sampled, and this table also has values that are "
        f"derived from those. Over both, the worst R-hat is {page['rhat'].max():.3f} and the worst "
        f"ESS is {page[['ess_bulk', 'ess_tail']].min(axis=None):,.0f}.",
    ]
    return Block("Parameters", sentences, grid=_figures(table))


def _rounds(fit: Any) -> Block:
    table = pd.DataFrame(map(asdict, fit.diagnostics.rounds))
    table["problems"] = ["; ".join(own) or "none" for own in table["problems"]]
    sentence = "Each row gives the verdict's figures after that round."
    return Block("Rounds of sampling", [sentence], grid=_figures(table))


def _figures(table: pd.DataFrame) -> Grid:
    table = table.dropna(axis="columns", how="all")
    return grid(table.rename(columns=lambda name: HEADINGS.get(name, name.capitalize())), FORMATS)
