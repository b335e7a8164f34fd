"""Time reading and validating a million-row CSV against loading it as text with pandas.

python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.reading import read_league, read_survey, read_votes

TARGET = 4
REPEATS = 3


def simulated(rows: int) -> Iterator[tuple[str, pd.DataFrame, Callable[[Path], object]]]:
    """Tables of several shapes, each with its reader."""
    rng = np.random.default_rng(0)
    row = np.arange(rows)
    for each in (10, 4):
        votes = pd.DataFrame(
            {
                "proposal": [f"P{i}" for i in row // each],
                "assessor": [f"R{j}" for j in (row * 7919) % 2003],
                "grade": rng.integers(1, 7, rows),
            }
        )
        yield f"votes, {each} a proposal", votes, partial(read_votes, best="high")
    quoted = votes.assign(assessor="Smith, " + votes["assessor"], amount=1000 + row // 4 % 500)
    yield "the same, quoted, costs", quoted, partial(read_votes, best="high")
    unit = [f"Unit {i}" for i in rng.integers(0, 5000, rows)]
    patients = pd.DataFrame({"unit": unit, "died": rng.binomial(1, 0.1, rows)})
    yield "patients, 0 or 1", patients, partial(read_league, events="died", best="low")
    pupils = pd.DataFrame({"unit": unit, "score": rng.normal(size=rows).round(6)})
    yield "pupils, 6 decimals", pupils, partial(read_league, estimate="score", best="high")
    hours = rng.integers(1, 40, rows) / 4
    visits = pd.DataFrame({"site": unit, "count": rng.poisson(8, rows), "effort": hours})
    yield "visits", visits, read_survey


def seconds(work: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    work(path)
    return time.perf_counter() - start


def main(rows: int) -> bool:
    """Print each ratio, and say whether all are within the target."""
    print(f"{rows:,} shuffled rows, best of {REPEATS}; the target is a ratio of at most {TARGET}")
    print(f"{'table':24}{'pandas, s':>10}{'ermodel, s':>12}{'ratio':>7}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, frame, read in simulated(rows):
            frame.sample(frac=1, random_state=0).to_csv(path, index=False)
            contenders = (partial(pd.read_csv, dtype=str), read)
            times = [[seconds(work, path) for work in contenders] for _ in range(REPEATS)]
            as_text, validated = np.min(times, axis=0)
            ratios.append(validated / as_text)
            print(f"{name:24}{as_text:10.2f}{validated:12.2f}{ratios[-1]:7.1f}")
    return max(ratios) <= TARGET


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000) else 1)
