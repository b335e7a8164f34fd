"""Gaps between the grades of pooled panels, which may lie in the proposals or in the grading."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.families.panel.pairs import group_means
from ermodel.tables.connections import linked_panels
from ermodel.tables.votes import Votes
from ermodel.text.wording import option, quote

PanelGaps = Literal["remove", "keep"]

BEYOND_CHANCE = 0.001


def require_no_telling_gap(votes: Votes) -> None:
    """Refuse where panels that share assessors differ: only the user knows what that means."""
    averages, linked = group_means(votes.proposal, votes.grade), linked_panels(votes)
    if _chance_of_gaps(averages, votes.panel, linked[votes.panel]) >= BEYOND_CHANCE:
        return
    means = pd.Series(group_means(votes.panel, averages))
    sets = means.groupby(linked)
    widest = means[linked == (sets.max() - sets.min()).idxmax()]
    high, low = (
        f"{means[k]:.4g} in {quote(votes.panels[k])}"
        for k in (int(widest.idxmax()), int(widest.idxmin()))
    )
    raise InputError(
        f"Panels that share assessors differ by more than chance: the average grade is {high} and "
        f"{low}. Say what that means with {option('panel_gaps')}: keep, if one panel has better "
        "proposals, or remove, if the panels grade differently and each proposal is to be measured "
        f"against its own panel. Or give each panel its own line with {option('separate_panels')}."
    )


def _chance_of_gaps(averages: Floats, panel: Ints, linked: Ints) -> float:
    """The p-value of the F test that, within each linked set, the panels have one mean."""
    panels, sets = int(panel.max()) + 1, int(linked.max()) + 1
    of_panel = group_means(panel, averages)[panel]
    between = np.square(of_panel - group_means(linked, averages)[linked]).sum()
    # The last term keeps panels whose averages are all equal from being told apart by rounding.
    within = np.square(averages - of_panel).sum() + 1e-20 * np.square(averages).sum()
    gaps, spare = panels - sets, len(averages) - panels
    if not (gaps and spare and between):
        return 1.0
    return float(fdtrc(gaps, spare, (between / gaps) / (within / spare)))
