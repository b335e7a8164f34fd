"""What a workbook's legend says, beyond the meanings in the registry of columns."""

from dataclasses import replace

from ermodel.text.columns import MEASURED, WORDS, Style, at_level, styles

WHOLE, TWO_DECIMALS = "{:,.0f}", "{:,.2f}"

# For the columns that the registry has a title for.
MEANINGS = {
    "panel": "the panel that read it",
    "outcome": "what became of it",
    "group": "where the rule put it, before any draw",
    "cost": "what it asks for",
    "reason": "what the funder's conditions, caps, minimums or priorities did to it",
    "votes": "how many grades it was given",
    "size": "its number of cases, pupils or the like",
    "effort": "the visits, area or hours behind its count",
}
OTHERS = {
    "remark": Style("Remark", WORDS, "what else to know of the outcome"),
    "converged": Style("Fit converged", WORDS, "false if another run could give other results"),
    "estimate_low": Style("Estimate, from", MEASURED, "the low end of its 90% interval"),
    "estimate_high": Style("Estimate, to", MEASURED, "the high end of its 90% interval"),
    "rank_low": Style("True rank, from", WHOLE, "the better end of the rank's 90% interval"),
    "rank_high": Style("True rank, to", WHOLE, "the worse end of the rank's 90% interval"),
    "disagreement": Style("Disagreement", TWO_DECIMALS, "the standard deviation of its grades"),
    "reviews": Style("More reviews", WHOLE, "how many more to ask for"),
    "suggested": Style("Suggested readers", WORDS, "who could write them"),
    "new": Style("Readers to find", WHOLE, "how many of them no known assessor is left for"),
    "gain": Style("Gain", "{:.3f}", "its share of the expected fall in wrong choices"),
}
# The columns that only the full table has.
TECHNICAL = {
    "rank_raw": "the rank of the raw value; ties share their average rank",
    "effect": "the true value on the model's scale, where higher is always better",
    "effect_low": "the low end of the effect's 90% interval",
    "effect_high": "the high end of the effect's 90% interval",
    "rank_effect": "the rank of the effect",
    "er_mcse": "the numerical error of the expected rank, which is not doubt about the true rank",
    "sucra": "the share of the others that it is expected to beat",
    "sucra_low": "the low end of that share's 90% interval",
    "sucra_high": "the high end of that share's 90% interval",
    "pcer": "the expected rank as a percentile; low is best",
    **{
        f"rank_q{share:02}": f"the true rank is this or better with a chance of {share}% or more"
        for share in (5, 25, 75, 95)
    },
    "flagged": "whether it is flagged",
    "shortlisted": "whether it is on the shortlist",
    "borderline": "whether it was too close to call",
    "spared": "whether a flag was withheld, since its own result does not bear its chance out",
    "rests_on_size": "whether its chance depends on how others of its size did",
    "decided_by": "the part of the policy, or else the rule, that decided",
    "group_before": "the group that the rule alone gave, before the policy",
    "chance_before": "the chance that the rule alone gave, before the policy",
    "turn": "its place in the policy's order; those who share a turn go by ticket",
    "ticket": "its number in the lottery, which follows from the record and the public seed",
}
# In the order in which they are listed.
OUTCOMES = {
    "prefunded": "was funded beforehand, and is not ranked",
    "funded": "is funded, with no lottery",
    "won": "is funded, having won in the lottery",
    "lottery": "goes into the lottery",
    "reserve": "is not funded, and waits for an award that is not taken up",
    "rejected": "is not funded",
    "accept": "can be accepted now",
    "discuss": "needs more reviews or a discussion",
    "reject": "can be rejected now",
    "flagged": "stands out enough for a closer look; a flag does not say why",
    "not flagged": "is not shown to stand out, which with little data is no proof that it does not",
    "shortlisted": "has a fair chance of being among the best",
    "not shortlisted": "has too small a chance of being among the best",
    "ineligible": "fails a condition of the call, and is not ranked",
    "withdrawn": "has left the call, and is not ranked",
    "not ranked": "has no usable data",
}
JOINED = "a column of your own, or a criterion's average"


def legend(level: float) -> dict[str, Style]:
    """Every column that a workbook can lead with, for wide intervals of that level."""
    known = styles(level)
    told = {name: replace(known[name], meaning=meaning) for name, meaning in MEANINGS.items()}
    others = {n: replace(own, meaning=at_level(own.meaning, level)) for n, own in OTHERS.items()}
    return known | told | others
