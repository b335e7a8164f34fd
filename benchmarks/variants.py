"""Every panel variant on every real call, on default settings: time, R-hat and divergences.

Usage: python benchmarks/variants.py [CALL...]
"""

import re
import sys

from harness import ERMODEL, SHARED, describe_machine, run

SNSF = ["snsf_mint_2020.csv"]
REVIEWS = ["--proposal", "ID", "--assessor", "RevID", "--grade", "Score", "--best", "low"]
CALLS = {
    "mock p1": ["mock_panels.csv", "--where", "panel=p1", "--best", "high"],
    **{f"SNSF {p}": [*SNSF, "--where", f"panel={p}"] for p in ("one", "two", "three", "four")},
    "SNSF pooled": [*SNSF, "--assessor-labels", "shared"],
    "AIBS": ["aibs_reviews.csv", *REVIEWS],
    "NIH": ["nih_reviews.csv", *REVIEWS],
}
VARIANTS = {
    "default": [],
    "ordinal": ["--likelihood", "ordinal"],
    "published": ["--leniency", "fixed"],
    "heterogeneous": ["--residuals", "heterogeneous"],
}


def cell(call, variant):
    file, *reading = CALLS[call]
    if call == "NIH" and variant not in ("default", "ordinal"):
        return ""
    options = [*reading, *VARIANTS[variant], "--allow-unconverged"]
    timing = run([*ERMODEL, "panel", str(SHARED / "data" / file), *options])
    divergences = re.search(r"(\d+) divergences", timing.output)
    verdict = " NOT CONVERGED" if "NOT CONVERGED" in timing.output else ""
    diverged = divergences[1] if divergences else 0
    return f"{timing.seconds:.1f} s, {timing.rhat:.3f}, {diverged}{verdict}"


if __name__ == "__main__":
    describe_machine()
    print(f"| call | {' | '.join(VARIANTS)} |\n|{'---|' * (len(VARIANTS) + 1)}")
    for call in sys.argv[1:] or CALLS:
        print(f"| {call} | {' | '.join(cell(call, variant) for variant in VARIANTS)} |", flush=True)
