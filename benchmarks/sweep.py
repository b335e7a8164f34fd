"""Every model, decision, plot and export, on lopsided inputs of three sizes.

Usage: python benchmarks/sweep.py [UNITS ...] [JOB ...]     (30, 300 and 3000 by default)

A row gives the seconds of each step through the API, and then of the whole command with --out.
The jobs in FURTHER also take every step that can follow a decision of their kind.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from harness import ERMODEL, describe_machine, run

import ermodel as er
from ermodel.studies.patients import simulate_patients
from ermodel.views.plots.kinds import KINDS


def lopsided_call(units):
    """Three panels of very different sizes, and a chair who reads everything."""
    votes = er.simulate_call(units, max(6, units // 25), 4, seed=units).table
    number = votes["proposal"].str[1:].astype(int)
    votes["panel"] = np.select([number <= 3, number <= units // 4], ["tiny", "small"], "large")
    votes.loc[::4, "assessor"] = "chair"
    return votes


def described_call(units):
    """With a few large institutions and many small ones, and reviewers who know the applicant."""
    votes, rng = lopsided_call(units), np.random.default_rng(units)
    number = votes["proposal"].str[1:].astype(int) - 1
    votes["institution"] = (rng.zipf(1.3, units) % (units // 3))[number].astype(str)
    votes["career"] = rng.choice(["early", "later"], units, p=[0.3, 0.7])[number]
    return votes.assign(tie=rng.choice(["yes", "no"], len(votes), p=[0.1, 0.9]))


def sparse_call(units):
    """Three votes a proposal, from reviewers who read one to five each."""
    votes = er.simulate_call(units, 3, 3, leniency_sd=0, seed=units).table
    rng, count = np.random.default_rng(units), len(votes)
    reviewer = rng.permutation(np.repeat(np.arange(count), rng.integers(1, 6, count))[:count])
    grade = np.rint(votes["grade"] + rng.normal(0, 0.5, count)[reviewer]).clip(1, 6)
    return votes.assign(assessor=reviewer, grade=grade).drop_duplicates(["proposal", "assessor"])


def league(likelihood):
    return lambda units: er.simulate_league(units, sizes=(1, 1e6), likelihood=likelihood).table


def survey(units):
    return er.simulate_survey(units, sd=0.8, visits=(1, 30), scatter=0.4, by_visit=True).table


def visits_in_wind(units):
    table = survey(units)
    return table.assign(wind=np.random.default_rng(units).gamma(2, size=len(table)))


def patients(units):
    return simulate_patients(units, 200 * units).table


PANEL = {"best": "high", "assessor_labels": "shared", "panel_gaps": "remove"}
# The job's name: its command, its table, and its options.
JOBS = {
    "panel": ("panel", lopsided_call, PANEL),
    "separate": ("panel", lopsided_call, {"best": "high", "separate_panels": True}),
    "sparse": ("panel", sparse_call, PANEL),
    "published": ("panel", lopsided_call, {**PANEL, "leniency": "fixed"}),
    "ordinal": ("panel", lopsided_call, {**PANEL, "likelihood": "ordinal"}),
    "heterogeneous": ("panel", lopsided_call, {**PANEL, "residuals": "heterogeneous"}),
    "policy": ("panel", described_call, {**PANEL, "adjust": "tie"}),
    "normal": ("league", league("normal"), {"best": "high"}),
    "empirical": ("league", league("normal"), {"best": "high", "method": "empirical"}),
    "binomial": ("league", league("binomial"), {"best": "low"}),
    "poisson": ("league", league("poisson"), {"best": "low"}),
    "patients": ("league", patients, {"best": "low", "events": "died", "adjust": "severity,age"}),
    "sites": ("sites", survey, {}),
    "wind": ("sites", visits_in_wind, {"adjust": "wind"}),
    "bootstrap": ("sites", survey, {"method": "empirical"}),
}
DECISIONS = {"panel": ("fund", "fund"), "league": ("flag", "bottom"), "sites": ("shortlist", "top")}


def further_funding(ranking, folder):
    budget = 60_000 * len(ranking.table)
    yield "budget", lambda: ranking.fund(budget=budget, cost="amount").draw("seed")
    for rule in ("probability", "merit"):
        yield rule, lambda rule=rule: ranking.fund("20%", rule=rule).draw("seed")
    for check in ("assessors", "reliability", "design"):
        yield check, lambda check=check: getattr(ranking, check)().table
    yield "influence", lambda: ranking.influence("20%", leave_out=["chair"]).table
    yield "plan", lambda: er.plan_call(ranking, places="20%").table
    yield "assign", lambda: er.assign(len(ranking.table), len(ranking.table) // 5).table
    yield "triage", lambda: ranking.triage("20%").table
    yield "next", lambda: ranking.next_reviews("20%", reviews=len(ranking.table)).sheet
    yield "draw", lambda: er.draw(folder / "api", public_seed="seed")
    yield "verify", lambda: er.verify(folder / "api")


def further_policy(ranking, folder):
    terms = {"at_most": {"institution": 3}, "at_least": {"career=early": "40%"}}
    budget = {"budget": 60_000 * len(ranking.table), "cost": "amount"}
    yield "policy", lambda: ranking.fund("20%", **terms).write(folder / "policy")
    yield "its draw", lambda: er.draw(folder / "policy", public_seed="seed").portfolio("career")
    yield "with a budget", lambda: ranking.fund(**budget, **terms).table
    yield "triage", lambda: ranking.triage("20%", **terms).table
    yield "bias", lambda: ranking.bias(by="career", places="20%").table


def further_flags(ranking, folder):
    yield "benchmark", lambda: ranking.flag(worse_than="average").write(folder / "benchmark")
    yield "pair", lambda: ranking.compare(*ranking.table["unit"].iloc[[0, -1]]).table
    yield "joint", ranking.joint_ranks


def further_visits(ranking, folder):
    yield "next", lambda: ranking.next_reviews("20%", reviews=len(ranking.table)).table


FURTHER = {
    "panel": further_funding,
    "policy": further_policy,
    "poisson": further_flags,
    "patients": further_flags,
    "sites": further_visits,
}


def plot_all(decision, folder):
    for kind in KINDS:
        try:
            decision.plot(kind).savefig(folder / "plot.png")
        except er.InputError:
            continue  # this kind does not apply


def options_of(job, path):
    info = path.with_name("info.csv")
    return JOBS[job][2] | ({"info": info} if info.exists() else {})


def write_input(job, units, path):
    table = JOBS[job][1](units)
    table.to_csv(path, index=False)
    if "career" in table:
        info = table[["proposal", "institution", "career"]].drop_duplicates()
        info.to_csv(path.with_name("info.csv"), index=False)


def through_api(job, path, folder):
    command, options = JOBS[job][0], options_of(job, path)
    (method, end), seconds = DECISIONS[command], {}

    def timed(step, work):
        started = time.perf_counter()
        result = work()
        seconds[step] = time.perf_counter() - started
        return result

    ranking = timed("fit", lambda: getattr(er, f"fit_{command}")(path, quiet=True, **options))
    timed("table", lambda: ranking.table)
    asked = {"places" if end == "fund" else end: "20%"}
    decision = timed(method, lambda: getattr(ranking, method)(**asked))
    timed("plots", lambda: plot_all(decision, folder))
    timed("write", lambda: decision.write(folder / "api"))
    timed("load", lambda: er.load(folder / "api").table)
    if job in FURTHER:
        timed("explain", lambda: decision.explain(ranking.table.iloc[0, 0]).summary())
        timed("sheets", lambda: decision.write_sheets(folder / "sheets"))
        for step, work in FURTHER[job](ranking, folder):
            timed(step, work)
    return ", ".join(f"{step} {spent:.1f}" for step, spent in seconds.items())


def through_command(job, path, folder):
    command, options = JOBS[job][0], options_of(job, path)
    words = [*ERMODEL, command, path, f"--{DECISIONS[command][1]}", "20%", "--out", folder / "out"]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    timing = run(words)
    return f"command {timing.seconds:.1f} s, {timing.megabytes:.0f} MB"


if __name__ == "__main__":
    describe_machine()
    sizes = [int(word) for word in sys.argv[1:] if word.isdigit()] or [30, 300, 3000]
    for units in sizes:
        for job in [word for word in sys.argv[1:] if not word.isdigit()] or JOBS:
            with tempfile.TemporaryDirectory() as name:
                folder, path = Path(name), Path(name) / "table.csv"
                write_input(job, units, path)
                # In a process of its own, or the command's peak memory would start from the API's.
                with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                    steps = apart.submit(through_api, job, path, folder)
                line = (
                    steps.exception() or f"{steps.result()}; {through_command(job, path, folder)}"
                )
                print(f"{job:14}{units:6,}  {line}", flush=True)
