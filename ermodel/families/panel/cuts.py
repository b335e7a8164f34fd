"""The cut-points of the ordinal models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from ermodel.families.panel.coordinates import helper
from ermodel.families.panel.grades import OrdinalGrades
from ermodel.families.panel.spreads import Spreads, Variances

FAR = 1e3  # noise units: as good as infinite, and with a gradient


@dataclass(frozen=True)
class Cuts:
    """For each grade, on the latent scale measured from the grades' centre."""

    below: Any
    above: Any
    middles: Any  # a typical latent value
    blur: Any  # roughly the variance that rounding to this grade adds


def define_cuts(
    grades: OrdinalGrades, spreads: Spreads, variances: Variances, unit: Any, leniency: Any
) -> Cuts:
    """Add ordered cut-points, a priori the sorted values of independent wide normals.

    They are sampled as their gaps, in noise `unit`s, and a place that follows the mean `leniency`.
    """
    from ermodel.families.imports import pm, pt

    pairs, level = grades.pairs, grades.level
    at_most = np.cumsum(np.bincount(level))[:-1] / len(level)
    cuts, jacobian = pt.zeros(1), 0.0
    if len(at_most) > 1:
        usual_gaps = 1.5 * np.diff(ndtri(at_most))
        log_factors = helper(pm.Flat("gaps_coordinates", shape=len(usual_gaps)))
        gaps = unit * usual_gaps * pt.exp(log_factors)
        cuts, jacobian = pt.concatenate([cuts, pt.cumsum(gaps)]), pt.log(gaps).sum()
    below = pt.concatenate([cuts[:1] - 1.5 * unit, cuts])
    above = pt.concatenate([cuts, cuts[-1:] + 1.5 * unit])

    # The mean latent value is about 0, give or take the mean of the proposals' and panels' effects.
    votes = pairs.votes.proposal
    shares = np.bincount(level, 1 / np.bincount(votes)[votes])
    doubt = (variances.proposal + unit**2) / pairs.proposals
    doubt = pt.sqrt(doubt + (variances.panel / pairs.panels if pairs.panels else 0))
    place = (
        leniency
        + doubt * helper(pm.Flat("place_coordinates"))
        - (below + above) / 2 @ (shares / shares.sum())
    )

    cuts = cuts + place
    pm.Deterministic("cut_points", cuts + pairs.centre)
    prior = pm.logp(pm.Normal.dist(0, spreads.bounds.cut_points), cuts).sum()
    pm.Potential("cut_points_prior", prior + jacobian + pt.log(doubt))
    open_ended = np.isin(np.arange(len(shares)), [0, len(shares) - 1])
    return Cuts(
        below=pt.concatenate([cuts[:1] - FAR * unit, cuts]),
        above=pt.concatenate([cuts, cuts[-1:] + FAR * unit]),
        middles=(below + above) / 2 + place,
        blur=(above - below) ** 2 / 12 + open_ended * unit**2,
    )
