"""Ranking proposals from their votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from ermodel.api.fit import fit, read
from ermodel.families.own import FunctionOrFile, OwnSpec
from ermodel.families.panel.gaps import PanelGaps, require_no_telling_gap
from ermodel.families.panel.priors import Priors, PriorsFrom
from ermodel.families.panel.spec import Leniency, LikelihoodChoice, PanelSpec, ResidualChoice
from ermodel.reading import Sources, read_votes
from ermodel.results.families.panel import PanelRanking
from ermodel.results.families.separate import PanelRankings
from ermodel.sampling.settings import Settings
from ermodel.tables import Best, Votes

VARIANT = ("likelihood", "residuals", "leniency", "priors_from", "panel_gaps")


def fit_panel(
    source: Sources,
    *,
    best: Best | None = None,
    separate_panels: bool = False,
    likelihood: LikelihoodChoice = "normal",
    residuals: ResidualChoice = "constant",
    leniency: Leniency = "learned",
    panel_gaps: PanelGaps | None = None,
    priors: Priors | Mapping[str, float] | str | None = None,
    priors_from: PriorsFrom | None = None,
    model: FunctionOrFile | None = None,
    **options: Any,
) -> PanelRanking | PanelRankings:
    """Rank proposals from their grades, allowing for each assessor's leniency.

    `source` is a CSV file, a workbook or a DataFrame, or a list of them for votes that came in
    rounds. `best` says which end of numeric grades is best.

    Panels are pooled, unless `separate_panels` asks for a mapping from panel to `Ranking`.
    `panel_gaps` says whether pooling is to "remove" a gap between the panels' grades or "keep" it.
    It must be given where panels that share assessors differ by more than chance.

    `likelihood`, `residuals`, `leniency`, `priors` and `priors_from` choose a variant of the model;
    `leniency="fixed"` is the published one, of Heyard, Ott, Salanti and Egger (2022). `model` is
    one of your own instead: a function of the votes, or a Python file that defines `model`.

    `adjust` names columns, such as the order of reading, whose effect is taken out of the grades.

    Options for reading: adjust, proposal, assessor, grade, panel, assessor_columns,
    proposal_columns, assessor_labels, scale, no_vote, repeated_votes, last_vote_by, criteria,
    rounds, sheet, where, drop, keep, missing, encoding, info.
    `level` is that of each unit's intervals, 0.9 by default.
    Options for sampling: seed, sampler, chains, draws, tune, max_draws, rhat_threshold, min_ess,
    initial_values, allow_unconverged, quiet.

    >>> ranking = fit_panel("votes.csv", best="high")
    >>> ranking.fund("30%").table
    """
    variant: dict[str, Any] = {
        "likelihood": likelihood,
        "residuals": residuals,
        "leniency": leniency,
    }
    variant |= {"panel_gaps": panel_gaps, "priors_from": priors_from}
    options |= {"best": best, "priors": priors, "model": model, **variant}
    return prepare_panel(source, separate_panels=separate_panels, **options).fit()


@dataclass(frozen=True)
class PreparedPanel:
    """Votes that are read and options that are checked: all that comes before the long part."""

    votes: Votes
    spec: PanelSpec | OwnSpec
    settings: Settings
    separate_panels: bool

    def fit(self) -> PanelRanking | PanelRankings:
        def ranked(votes: Votes) -> PanelRanking:
            return cast(PanelRanking, fit(votes, self.spec, self.settings))

        if not self.separate_panels:
            return ranked(self.votes)
        return PanelRankings(self.votes, {p: ranked(v) for p, v in self.votes.by_panel().items()})


def prepare_panel(
    source: Sources, *, separate_panels: bool = False, **options: Any
) -> PreparedPanel:
    """The first half of `fit_panel`, with the same options."""
    settings, rest = Settings.split(options)
    variant = {name: value for name in VARIANT if (value := rest.pop(name, None)) is not None}
    built_in = PanelSpec(**variant, priors=Priors.of(rest.pop("priors", None)))
    model = rest.pop("model", None)
    spec = built_in if model is None else OwnSpec.instead_of(built_in, model)
    votes = read(read_votes, source, {"separate_panels": separate_panels, **rest}, spec)
    if model is None and not separate_panels and "panel_gaps" not in variant:
        require_no_telling_gap(votes)
    return PreparedPanel(votes, spec, settings, separate_panels)
