"""Small calls and posteriors for the tests of decisions. Each fit is made once."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.api.draws import from_draws
from ermodel.api.panel import fit_panel
from ermodel.results.decisions.draw import Draw
from ermodel.studies.call import simulate_call


def posterior(means, sd=1.0, labels=None, draws=2000, seed=0):
    """A ranking of normal effects, labelled a, b, c... Equal means are exact ties."""
    values, kind = np.unique(means, return_inverse=True)
    noise = np.random.default_rng(seed).normal(size=(draws, len(values)))
    labels = labels or [chr(ord("a") + i) for i in range(len(means))]
    return from_draws((values + sd * noise)[:, kind], best="high", labels=labels, quiet=True)


def column(result, name):
    return dict(zip(result.table.iloc[:, 0], result.table[name], strict=True))


def members(result, group):
    return {label for label, own in column(result, "group").items() if own == group}


def votes():
    """Twenty proposals with their amounts, and P99, which nobody graded."""
    table = simulate_call(20, assessors=6, votes=4, seed=3).table.astype({"grade": str})
    table.loc[len(table)] = ["P99", "A1", "COI", 100_000]
    return table


@cache
def call():
    return fit_panel(votes(), best="high", quiet=True)


def panel_votes():
    """Two panels, whose labels both run from 1 to 10."""
    table = simulate_call(20, assessors=4, votes=3, panels=2, seed=1).table
    number = (table["proposal"].str[1:].astype(int) + 1) // 2
    return table.assign(proposal=number, panel=table["panel"].map({"Panel 1": "A", "Panel 2": "B"}))


@cache
def panels(separate):
    return fit_panel(panel_votes(), best="high", separate_panels=separate, quiet=True)


def graded(**grades):
    """A fit in which the same assessors gave each proposal the listed grades."""
    rows = [(label, f"v{j}", g) for label, own in grades.items() for j, g in enumerate(own)]
    table = pd.DataFrame(rows, columns=["proposal", "assessor", "grade"])
    return fit_panel(table, best="high", scale="1-6", quiet=True)


def skip_reports(monkeypatch):
    """Drawing the report takes most of a folder's time, and has tests of its own."""

    def report(result, path, anonymise=False):
        drawn = f" {result.record.sha256}" if isinstance(result, Draw) else ""
        Path(path).write_text(f"anonymise={anonymise}{drawn}")

    monkeypatch.setattr("ermodel.results.result.Result.report", report)
