"""`Ranking.flag`."""

from typing import TYPE_CHECKING

from ermodel.decisions.flags import End
from ermodel.decisions.places import Places
from ermodel.errors import InputError, check_choice
from ermodel.results.decisions.benchmarks import Target, checked_target, flag_against
from ermodel.results.decisions.flagging import Flagging, open_to_flags
from ermodel.results.decisions.screening import (
    By,
    checked_count,
    checked_threshold,
    screen,
)
from ermodel.text.wording import option

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


def flag(
    ranking: "Ranking",
    *,
    bottom: Places | None = None,
    top: Places | None = None,
    worse_than: Target | None = None,
    better_than: Target | None = None,
    by: By = "chance",
    threshold: float | None = None,
    cap: float | None = None,
    allow_unconverged: bool = False,
) -> Flagging:
    """Flag the units that are probably among the worst `bottom`, or the best `top`.

    Either is a count, or a percentage such as "10%". A unit is flagged when its chance of
    being there is above `threshold` (0.5). `by="count"` flags that many pooled estimates
    instead, however unsure they are. The figures are refined until numerical error can change no
    flag, or until they are as precise as `cap` independent simulations.

    Or flag those that are `worse_than` or `better_than` a benchmark, at a `threshold` of 0.95.
    That is a value on the scale of `estimate`, or "average": the average of the true values,
    weighted by size. A hospital or site whose own result is not on that side is never flagged.
    Where the centre depends on size, the chance must be high enough under a constant one too.

    Under a league's default centre, no unit is flagged at an end if its own result is on the other
    side of the table's average, or within one event of it. Where the centre depends on size, a
    constant one is fitted too, to show which flags rest on size.

    >>> ranking.flag(bottom=10).names
    >>> ranking.flag(worse_than="average").expected_false_flags
    """
    ranking.require_converged(allow_unconverged)
    check_choice(option("by"), by, By)
    if sum(own is not None for own in (bottom, top, worse_than, better_than)) != 1:
        raise InputError(
            f"Say which end to flag, with {option('bottom')} or {option('top')}, or give a "
            f"benchmark, with {option('worse_than')} or {option('better_than')}. Use one of them."
        )
    end: End = "bottom" if top is None and better_than is None else "top"
    if bottom is None and top is None:
        if by == "count":
            raise InputError(f"Flags against a benchmark go by chance. Leave out {option('by')}.")
        value = checked_target(ranking, end, better_than if worse_than is None else worse_than)
        threshold = checked_threshold(0.95 if threshold is None else threshold)
        return flag_against(ranking, end, value, threshold, cap)
    if by == "count" and threshold is not None:
        raise InputError(f"{option('threshold')} is for flags by chance. Leave it out.")
    count = checked_count(ranking, end, bottom if top is None else top)
    if by == "chance":
        threshold = checked_threshold(0.5 if threshold is None else threshold)
    settled = screen(ranking, end, count, threshold, cap, open_to_flags(ranking, end))
    constant = ranking.under_constant_centre  # fitted now, so that showing the flags fits nothing
    return Flagging(ranking, end, count, by, threshold, cap, *settled, constant)
