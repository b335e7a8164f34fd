"""From a file or a DataFrame to a validated table. Knows nothing of models.

`sources` turns files into tables of text, and `readers` gives their columns a meaning.
"""

from ermodel.tables.account import Account
from ermodel.tables.league import League
from ermodel.tables.readers.league import read_league
from ermodel.tables.readers.survey import read_survey
from ermodel.tables.readers.votes import read_votes
from ermodel.tables.scale import Best, Scale
from ermodel.tables.sources import Source
from ermodel.tables.survey import Survey
from ermodel.tables.units import Units
from ermodel.tables.votes import Votes

__all__ = [
    "Account",
    "Best",
    "League",
    "Scale",
    "Source",
    "Survey",
    "Units",
    "Votes",
    "read_league",
    "read_survey",
    "read_votes",
]
