"""From a file or a DataFrame to a validated table. Knows nothing of models."""

from ermodel.tables.account import Account
from ermodel.tables.league import League
from ermodel.tables.scale import Best, Scale
from ermodel.tables.survey import Survey
from ermodel.tables.units import Units
from ermodel.tables.votes import Votes
from ermodel.tables.votes_reader import read_votes

__all__ = ["Account", "Best", "League", "Scale", "Survey", "Units", "Votes", "read_votes"]
