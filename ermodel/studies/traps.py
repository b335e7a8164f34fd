"""The default models on tables that mislead simpler ones."""

from ermodel.studies import league_traps, panel_traps
from ermodel.studies.study import Study

STUDY = Study([*league_traps.ARMS, *panel_traps.ARMS], replicates=200)
