"""Validated votes, leagues and surveys. Knows nothing of files or of models."""

from typing import Any

from ermodel.tables.account import Account
from ermodel.tables.league import League
from ermodel.tables.scale import Best, Scale
from ermodel.tables.survey import Survey
from ermodel.tables.units import Units
from ermodel.tables.votes import Votes

__all__ = ["Account", "Best", "League", "Scale", "Survey", "Units", "Votes"]


def __getattr__(name: str) -> Any:
    """The readers, for the modules that do not yet import them from `ermodel.reading`."""
    if name != "Source" and not name.startswith("read_"):
        raise AttributeError(name)
    from ermodel import reading

    return getattr(reading, name.replace("Source", "FileOrFrame"))
