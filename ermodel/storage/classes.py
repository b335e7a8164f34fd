"""The only classes that a saved fit can hold.

The names on the left are in users' files and never change. When a class moves or is renamed,
change the right-hand side alone. A new field needs a default, since older files lack it.
"""

from pkgutil import resolve_name
from typing import Any

HOMES = {
    "account": "ermodel.tables.account:Account",
    "adjustment": "ermodel.tables.covariates:Adjustment",
    "amounts": "ermodel.tables.amounts:Amounts",
    "chains": "ermodel.sampling.extension:Chains",
    "column": "ermodel.tables.covariates:Column",
    "diagnostics": "ermodel.sampling.diagnostics:Diagnostics",
    "given_draws": "ermodel.tables.draws:Given",
    "given_model": "ermodel.families.given:GivenSpec",
    "league": "ermodel.tables.league:League",
    "league_model": "ermodel.families.league.spec:LeagueSpec",
    "own_model": "ermodel.families.own:OwnSpec",
    "panel_model": "ermodel.families.panel.spec:PanelSpec",
    "panel_priors": "ermodel.families.panel.priors:Priors",
    "risks": "ermodel.tables.league:Risks",
    "round": "ermodel.sampling.diagnostics:Round",
    "run": "ermodel.sampling.sampler:Run",
    "saved_fit": "ermodel.storage.fits:SavedFit",
    "saved_panels": "ermodel.storage.fits:SavedPanels",
    "scale": "ermodel.tables.scale:Scale",
    "set_aside": "ermodel.decisions.aside:SetAside",
    "settings": "ermodel.sampling.settings:Settings",
    "sites_model": "ermodel.families.sites.spec:SitesSpec",
    "standardised": "ermodel.tables.league:Standardised",
    "survey": "ermodel.tables.survey:Survey",
    "units": "ermodel.tables.units:Units",
    "votes": "ermodel.tables.votes:Votes",
}


def stored_name(value: object) -> str:
    home = f"{type(value).__module__}:{type(value).__qualname__}"
    for name, listed in HOMES.items():
        if listed == home:
            return name
    raise TypeError(f"{home} cannot be saved: it is not listed in {__name__}.")


def stored_class(name: str) -> Any:
    """The class of that name. A file chooses among `HOMES`, and can import nothing else."""
    return resolve_name(HOMES[name])
