"""From a file or a DataFrame to a validated table. Knows nothing of models.

`sources` turns files into tables of text, and the modules here give their columns a meaning.
"""

from ermodel.reading.league import read_league
from ermodel.reading.log import without_questions
from ermodel.reading.rounds import Sources
from ermodel.reading.selection import COMMON
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.survey import read_survey
from ermodel.reading.votes import read_votes

__all__ = [
    "COMMON",
    "FileOrFrame",
    "Sources",
    "read_league",
    "read_survey",
    "read_votes",
    "without_questions",
]
