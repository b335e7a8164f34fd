"""Real calls and their reference results, for the tests of the panel models."""

import pandas as pd

SNSF, MOCK = "snsf_mint_2020.csv", "mock_panels.csv"
REVIEWS = {"proposal": "ID", "assessor": "RevID", "grade": "Score", "best": "low"}

# The reference's name: the file, how to read it, and the places.
CALLS = {
    **{f"mock_{p}": (MOCK, {"where": f"panel={p}", "best": "high"}, 5) for p in ("p1", "p2", "p3")},
    "mock_pooled": (MOCK, {"best": "high", "assessor_labels": "shared"}, 15),
    **{
        f"snsf_{p}": (SNSF, {"where": f"panel={p}"}, "30%") for p in ("one", "two", "three", "four")
    },
    "snsf_pooled_shared": (SNSF, {"assessor_labels": "shared"}, "30%"),
    "snsf_pooled_per_panel": (SNSF, {"assessor_labels": "per-panel"}, "30%"),
    "aibs": ("aibs_reviews.csv", REVIEWS, 18),
}


def reference(shared, name):
    return pd.read_csv(shared / "expected" / f"{name}.csv", dtype={"proposal": str}, index_col=0)


def by_label(result):
    return result.table.set_index("proposal").sort_index()


def long(grades, panel=None):
    """Votes from {proposal: {assessor: grade}} or {proposal: [grades of v0, v1, ...]}."""
    rows = [
        (proposal, assessor if isinstance(own, dict) else f"v{assessor}", grade)
        for proposal, own in grades.items()
        for assessor, grade in (own.items() if isinstance(own, dict) else enumerate(own))
    ]
    table = pd.DataFrame(rows, columns=["proposal", "assessor", "grade"])
    return table if panel is None else table.assign(panel=panel)
