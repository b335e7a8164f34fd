"""Rank things measured with noise, and turn the ranking into a decision that can be defended."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ermodel.errors import InputError as InputError
from ermodel.errors import NotConvergedError as NotConvergedError

__version__ = "0.1.0"

# Each name is imported on first use, so that `import ermodel` loads no heavy library.
_HOMES = {
    "Assignment": "results.plans.assignment",
    "CallPlan": "results.plans.forecast",
    "Comparison": "results.checks.comparison",
    "Draw": "results.decisions.draw",
    "Explanation": "results.explanations.sheet",
    "Flagging": "results.decisions.flagging",
    "Funding": "results.decisions.funding",
    "NextReviews": "results.plans.next",
    "PanelFunding": "results.decisions.funding",
    "PanelRankings": "results.families.separate",
    "Priors": "families.panel.priors",
    "Ranking": "results.ranking",
    "Record": "storage.records",
    "Shortlist": "results.decisions.shortlist",
    "Triage": "results.plans.triage",
    "Verification": "audit.folder",
    "assign": "api.planning",
    "draw": "api.records",
    "explain": "api.explanations",
    "fit_league": "api.league",
    "fit_panel": "api.panel",
    "fit_sites": "api.sites",
    "from_draws": "api.draws",
    "load": "api.saved",
    "plan_call": "api.planning",
    "run_study": "studies.run",
    "simulate_call": "studies.call",
    "simulate_league": "studies.league",
    "simulate_patients": "studies.patients",
    "simulate_survey": "studies.survey",
    "verify": "api.records",
    "write_sheets": "api.explanations",
}

if TYPE_CHECKING:
    from ermodel.api.draws import from_draws as from_draws
    from ermodel.api.explanations import explain as explain
    from ermodel.api.explanations import write_sheets as write_sheets
    from ermodel.api.league import fit_league as fit_league
    from ermodel.api.panel import fit_panel as fit_panel
    from ermodel.api.planning import assign as assign
    from ermodel.api.planning import plan_call as plan_call
    from ermodel.api.records import draw as draw
    from ermodel.api.records import verify as verify
    from ermodel.api.saved import load as load
    from ermodel.api.sites import fit_sites as fit_sites
    from ermodel.audit.folder import Verification as Verification
    from ermodel.families.panel.priors import Priors as Priors
    from ermodel.results.checks.comparison import Comparison as Comparison
    from ermodel.results.decisions.draw import Draw as Draw
    from ermodel.results.decisions.flagging import Flagging as Flagging
    from ermodel.results.decisions.funding import Funding as Funding
    from ermodel.results.decisions.funding import PanelFunding as PanelFunding
    from ermodel.results.decisions.shortlist import Shortlist as Shortlist
    from ermodel.results.explanations.sheet import Explanation as Explanation
    from ermodel.results.families.separate import PanelRankings as PanelRankings
    from ermodel.results.plans.assignment import Assignment as Assignment
    from ermodel.results.plans.forecast import CallPlan as CallPlan
    from ermodel.results.plans.next import NextReviews as NextReviews
    from ermodel.results.plans.triage import Triage as Triage
    from ermodel.results.ranking import Ranking as Ranking
    from ermodel.storage.records import Record as Record
    from ermodel.studies.call import simulate_call as simulate_call
    from ermodel.studies.league import simulate_league as simulate_league
    from ermodel.studies.patients import simulate_patients as simulate_patients
    from ermodel.studies.run import run_study as run_study
    from ermodel.studies.survey import simulate_survey as simulate_survey


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ermodel' has no attribute {name!r}")
    return getattr(import_module(f"ermodel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "InputError", "NotConvergedError", "__version__"])
