"""Case mix: the whole command with its flags, against lme4's glmer, and on ten times the rows.

Usage: python benchmarks/adjusted.py [PATIENTS [HOSPITALS]]     (200000 and 500 by default)

Every contender reads the same CSV file, with ten covariates. It needs R with lme4.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ERMODEL, describe_machine, race, run, target

from ermodel.studies.patients import simulate_patients

COLUMNS, PATIENCE = 10, 20  # glmer's default is stopped at this multiple of ermodel's time
WORSE, BOTTOM = ("--worse-than", "average"), ("--bottom", "10%")
GLMER = """
arguments <- commandArgs(TRUE)
patients <- read.csv(arguments[1], stringsAsFactors = TRUE)
columns <- setdiff(names(patients), c("hospital", "died"))
patients[columns] <- scale(patients[columns])
formula <- reformulate(c(columns, "(1 | hospital)"), "died")
fit <- lme4::glmer(formula, patients, binomial, nAGQ = as.integer(arguments[2]))
print(head(as.data.frame(lme4::ranef(fit))))
"""


def commands(folder, patients, hospitals):
    """ermodel's but for its flags, and glmer's but for its nAGQ."""
    known, path = simulate_patients(hospitals, patients, COLUMNS), Path(folder) / f"{patients}.csv"
    known.table.to_csv(path, index=False, float_format="%g")
    (script := Path(folder) / "glmer.R").write_text(GLMER)
    options = ["--events", "died", "--best", "low", "--adjust", ",".join(known.coefficients)]
    return [*ERMODEL, "league", str(path), *options], ["Rscript", str(script), str(path)]


def seconds_within(command, limit):
    """None if it had to be stopped."""
    started = time.perf_counter()
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return None
    return time.perf_counter() - started


def main(folder, patients=200_000, hospitals=500):
    ours, glmer = commands(folder, patients, hospitals)
    title = f"{patients:,} patients in {hospitals:,} hospitals"
    contenders = {" ".join(flags): [*ours, *flags] for flags in (WORSE, BOTTOM)}
    timings = race(title, contenders | {"glmer, nAGQ=0": [*glmer, "0"]})
    fast, _, rough = timings.values()
    for name in contenders:
        ratio = rough.seconds / timings[name].seconds
        target(f"{name}: no slower than glmer with nAGQ=0, aiming for 2x: {ratio:.1f}x", ratio >= 1)

    slow = seconds_within([*glmer, "1"], PATIENCE * fast.seconds)
    told = "stopped unfinished at that" if slow is None else f"{slow / fast.seconds:.1f}x"
    target(f"at least {PATIENCE}x glmer's default: {told}", slow is None)

    large = run([*commands(folder, 10 * patients, hospitals)[0], *WORSE])
    print(f"\n{10 * patients:,} patients: {large.seconds:.1f} s, {large.megabytes:.0f} MB")
    target("under 3 GB", large.megabytes < 3000)
    growth = large.seconds / fast.seconds
    target(f"time grows no faster than the rows: {growth:.1f}x for 10x", growth <= 10)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        main(folder, *map(int, sys.argv[1:]))
