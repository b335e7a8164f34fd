"""What reviews that are planned in rounds save, by the loop that a grant office would run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ermodel.api.panel import fit_panel
from ermodel.api.planning import assign, reliability_of
from ermodel.decisions.line import interval_rule
from ermodel.planning.forecast import Calls, round_sizes
from ermodel.studies.call import simulate_call
from ermodel.studies.scoring import among_top
from ermodel.studies.study import Arm, Scores, Study, beside

PROPOSALS, ASSESSORS, LENIENCY_SD = 200, 30, 0.4
AVERAGE, ROUNDS, RISK = 4, 3, 1.0
RIVALS = {10: 8, 30: 7}  # by the percentage funded: the votes each that the rounds are to match
BANDS = (0, 0.05, 0.5, 0.95, 1)  # of the chance of being on top
FORECAST_CALLS = 10  # in each replicate
PLANNED = f"{AVERAGE} in rounds"
# The ranks come from a quadrature and not from the chains, so the shortest chains will do.
QUICK: dict[str, Any] = {"chains": 2, "draws": 8, "min_ess": 0, "rhat_threshold": np.inf}


@dataclass(frozen=True)
class Panel:
    """Assessors whose grades are settled in advance, so that every plan meets the same luck."""

    grades: pd.DataFrame  # a row for each vote that could be asked for
    options: dict[str, Any]  # of `fit_panel`

    def fit(self, sheets: list[pd.DataFrame]) -> Any:
        filled = [sheet.drop(columns="grade").merge(self.grades) for sheet in sheets]
        return fit_panel(filled, quiet=True, **self.options)

    def go_on(
        self, first: pd.DataFrame, fit: Any, places: int, sizes: list[int], **who: Any
    ) -> Any:
        """The ranking after further rounds of these sizes."""
        sheets = [first]
        for size in sizes:
            sheets.append(fit.next_reviews(places, reviews=size, **who).sheet)
            fit = self.fit(sheets)
        return fit


def one_call(seed: np.random.SeedSequence, quality_sd: float, noise_sd: float) -> Scores:
    spreads: Any = {"proposal_sd": quality_sd, "leniency_sd": LENIENCY_SD, "noise_sd": noise_sd}
    call = simulate_call(PROPOSALS, ASSESSORS, ASSESSORS, **spreads, whole_grades=False, seed=seed)
    panel = Panel(call.table.drop(columns="amount"), {"best": "high", "scale": "-6-13", **QUICK})
    people, rng = call.table["assessor"].unique(), beside(seed)
    sizes = round_sizes(PROPOSALS, AVERAGE, ROUNDS)
    opening = sizes[0] // PROPOSALS
    sheets = {
        each: assign(call.truth.index, people, each, seed=int(rng.integers(2**32))).table
        for each in (opening, AVERAGE, *sorted(RIVALS.values()))
    }
    even = {each: panel.fit([sheet]) for each, sheet in sheets.items()}
    first, prior = even.pop(opening), 1 / reliability_of(even[AVERAGE]) - 1
    truth, scores = call.truth[first.data.units.names], Scores()
    for share, rival in RIVALS.items():
        places = PROPOSALS * share // 100
        planned = panel.go_on(sheets[opening], first, places, sizes[1:], assessors=people)
        arms = {f"{each} each": (fit, [each * PROPOSALS]) for each, fit in even.items()}
        unread, own = Calls.unread(PROPOSALS, places, prior, rng, FORECAST_CALLS), {}
        for method, (fit, rounds) in (arms | {PLANNED: (planned, sizes)}).items():
            own[method] = _outcome(fit, truth, places, unread.in_rounds(rounds, rng))
        for measure in ("wrong awards", "expected wrong awards"):
            excess = own[PLANNED][measure] - own[f"{rival} each"][measure]
            own[PLANNED][f"{measure} beyond {rival} each"] = excess
        own[PLANNED] |= _calibration(planned, truth, places, opening)
        own[f"triage after {opening} each"] = _triage(first, truth, places)
        own["triage after the rounds"] = _triage(planned, truth, places)
        for method, figures in own.items():
            scores |= {(method, f"{share}% funded: {name}"): v for name, v in figures.items()}
    return scores


def _outcome(fit: Any, truth: "pd.Series[float]", places: int, forecast: Calls) -> dict[str, float]:
    """If the best by expected rank are funded. The fit's own expectation is the less noisy."""
    ranks = fit.approximations.table.ranks
    funded = among_top(-ranks.mean, places)
    return {
        "wrong awards": float(places - funded @ among_top(truth.to_numpy(), places)),
        "expected wrong awards": float(places - funded @ ranks.at_most(places)),
        "forecast wrong awards": forecast.wrong_awards().mean(),
        "lottery": np.sum(interval_rule(ranks, places, 0.5).names == "lottery"),
        "forecast lottery": forecast.lottery(0.5).mean(),
    }


def _calibration(
    fit: Any, truth: "pd.Series[float]", places: int, opening: int
) -> dict[str, float]:
    ranks, true_rank = fit.approximations.table.ranks, truth.rank(ascending=False).to_numpy()
    top, chance, readers = (
        true_rank <= places,
        ranks.at_most(places),
        np.bincount(fit.data.proposal),
    )
    dropped = top & (readers == opening) & (among_top(-ranks.mean, places) == 0)
    figures = {"truly top but dropped early": dropped.sum(), "most votes for one": readers.max()}
    for width in (50, 90):
        low, high = (ranks.quantile((100 + side * width) / 200) for side in (-1, 1))
        covered = (low <= true_rank) & (true_rank <= high)
        figures[f"{width}% rank intervals cover, %"] = 100 * covered.mean()
    figures["the same, with later reviews, %"] = 100 * covered[readers > opening].mean()
    band = np.digitize(chance, BANDS[1:-1])
    for number in range(len(BANDS) - 1):
        name, own = f"chance {BANDS[number]:g} to {BANDS[number + 1]:g}", band == number
        figures[f"{name}, expected on top"] = chance[own].sum()
        figures[f"{name}, truly on top beyond that"] = (top - chance)[own].sum()
    return figures


def _triage(fit: Any, truth: "pd.Series[float]", places: int) -> dict[str, float]:
    group = fit.triage(places, risk=RISK).table.set_index("proposal")["group"][truth.index]
    top = truth.rank(ascending=False) <= places
    wrong = np.where(top, group == "reject", group == "accept")
    return {"decided early": (group != "discuss").sum(), "wrong early decisions": wrong.sum()}


STUDY = Study(
    [
        Arm(one_call, {"quality_sd": 0.9, "noise_sd": 0.7}),
        Arm(one_call, {"quality_sd": 0.6, "noise_sd": 0.9}, one_in=4),
    ],
    replicates=80,
)
