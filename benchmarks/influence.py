"""Influence on a panel of nine assessors, against the run that makes the decision alone.

Run as `python benchmarks/influence.py`.
"""

from harness import ERMODEL, SHARED, describe_machine, race, target

PLACES = {"one": 26, "two": 28, "three": 26, "four": 26}


def main():
    describe_machine()
    votes = str(SHARED / "data" / "snsf_mint_2020.csv")
    for panel, places in PLACES.items():
        plain = [*ERMODEL, "panel", votes, "--where", f"panel={panel}", "--fund", str(places)]
        contenders = {"ermodel panel": plain, "with influence": [*plain, "--check", "influence"]}
        alone, checked = race(f"SNSF panel {panel}", contenders).values()
        ratio = checked.seconds / alone.seconds
        target(f"influence costs at most 3 whole runs ({ratio:.2f})", ratio <= 3)


if __name__ == "__main__":
    main()
