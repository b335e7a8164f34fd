"""A textbook league model under nutpie, held to ermodel's standard: converged, then settled.

Usage: python benchmarks/textbook_league.py TABLE.csv LIKELIHOOD high|low BOTTOM [SECONDS]

It gives up after SECONDS, and says so. With a BOTTOM of 0 it stops at one unchecked pass of NUTS.
"""

import os
import runpy
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.families.base import Model
from ermodel.families.league.spec import LeagueSpec
from ermodel.reading import read_league
from ermodel.results.families import ranking_of
from ermodel.sampling.posterior import sample
from ermodel.sampling.settings import Settings


class Textbook(Model):
    sampler, repeats = "nuts", 1

    def __init__(self, model, units, best):
        self.pymc, self.classes, self.sign = model, np.arange(units), 1 if best == "high" else -1

    def effects(self, sampled, repeats, rng):
        return self.sign * sampled["theta"]


def give_up():
    print("UNFINISHED", flush=True)
    os._exit(0)


def main(path, likelihood, best, bottom, seconds=None):
    if seconds:
        timer = threading.Timer(float(seconds), give_up)
        timer.daemon = True
        timer.start()
    table = pd.read_csv(path)
    model = runpy.run_path(str(Path(__file__).parents[1] / "models" / "league.py"))[likelihood](
        table
    )
    if bottom == "0":
        import nutpie

        compiled = nutpie.compile_pymc_model(model)
        nutpie.sample(compiled, chains=4, tune=400, draws=1000, seed=1, progress_bar=False)
        return
    posterior = sample(Textbook(model, len(table), best), Settings(quiet=True))
    print(ranking_of(read_league(table, best=best), LeagueSpec(), posterior).flag(bottom=bottom))


if __name__ == "__main__":
    main(*sys.argv[1:])
