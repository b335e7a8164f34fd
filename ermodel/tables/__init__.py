"""Validated votes, leagues and surveys. Knows nothing of files or of models."""

from ermodel.tables.account import Account
from ermodel.tables.league import League
from ermodel.tables.scale import Best, Scale
from ermodel.tables.survey import Survey
from ermodel.tables.units import Units
from ermodel.tables.votes import Votes

__all__ = ["Account", "Best", "League", "Scale", "Survey", "Units", "Votes"]
