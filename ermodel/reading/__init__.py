"""From a file or a DataFrame to a validated table. Knows nothing of models.

`sources` turns files into tables of text, and the modules here give their columns a meaning.
"""

from ermodel.reading.league import read_league
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.survey import read_survey
from ermodel.reading.votes import read_votes

__all__ = ["FileOrFrame", "read_league", "read_survey", "read_votes"]
