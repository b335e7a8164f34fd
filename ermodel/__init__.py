"""Rank things measured with noise, and turn the ranking into a decision that can be defended."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ermodel.errors import InputError as InputError
from ermodel.errors import NotConvergedError as NotConvergedError

__version__ = "0.1.0"

# Each name is imported on first use, so that `import ermodel` loads no heavy library.
_HOMES = {
    "Funding": "results.funding",
    "PanelRankings": "results.panels",
    "Priors": "models.panel.priors",
    "Ranking": "results.ranking",
    "fit_panel": "api.panel",
    "simulate_call": "studies.call",
}

if TYPE_CHECKING:
    from ermodel.api.panel import fit_panel as fit_panel
    from ermodel.models.panel.priors import Priors as Priors
    from ermodel.results.funding import Funding as Funding
    from ermodel.results.panels import PanelRankings as PanelRankings
    from ermodel.results.ranking import Ranking as Ranking
    from ermodel.studies.call import simulate_call as simulate_call


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ermodel' has no attribute {name!r}")
    return getattr(import_module(f"ermodel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "InputError", "NotConvergedError", "__version__"])
