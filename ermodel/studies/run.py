"""Running a study's replicates on any number of workers, with the same result."""

import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from importlib import import_module

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.parallel import serial_blas
from ermodel.progress import progress
from ermodel.results.study import StudyResult
from ermodel.studies.registry import STUDIES
from ermodel.studies.study import Arm, Scores, Study
from ermodel.tables.options import whole

TASK = 50  # replicates of a quick arm that go to a worker at once
MOST_REPLICATES = 100_000


def run_study(
    name: str,
    *,
    replicates: int | None = None,
    seed: int = 2022,
    workers: int | None = None,
    executor: Executor | None = None,
    quiet: bool = False,
) -> StudyResult:
    """Simulate many tables with known truth, and score ermodel's methods on them.

    The work goes to a process on each core, to `workers` of them, or to any `concurrent.futures`
    `executor`, such as a Dask client's `get_executor()`. The result is the same in every case.

    >>> run_study("centres", replicates=400).table
    """
    if name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    study: Study = import_module(f"ermodel.studies.{name}").STUDY
    wanted = whole(
        "replicates", study.replicates if replicates is None else replicates, 2, MOST_REPLICATES
    )
    if workers is not None and executor is not None:
        raise InputError("Give either workers or an executor, which has its own.")
    seed = whole("seed", seed, 0)
    arms = [arm for arm in study.arms if arm.replicates(wanted)]
    with _pool(workers) if executor is None else nullcontext(executor) as pool:
        scores = _score_arms(arms, wanted, seed, pool, quiet)
    tables = map(study.conclude, map(_means, arms, scores))
    return StudyResult(name, seed, pd.concat(tables, ignore_index=True), STUDIES[name])


def _score_arms(
    arms: list[Arm], wanted: int, seed: int, pool: Executor, quiet: bool
) -> list[list[Scores]]:
    tasks = []
    for position, arm in enumerate(arms):
        numbers, step = range(arm.replicates(wanted)), max(TASK // arm.one_in, 1)
        tasks += [(position, numbers[start : start + step]) for start in numbers[::step]]
    futures = [pool.submit(_replicate, arms[position], seed, part) for position, part in tasks]
    scores: list[list[Scores]] = [[] for _ in arms]
    try:
        with progress(not quiet) as report:
            for done, ((position, _), future) in enumerate(zip(tasks, futures, strict=True), 1):
                scores[position] += future.result()
                report("Simulating", done / len(tasks))
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    return scores


def _replicate(arm: Arm, seed: int, numbers: range) -> list[Scores]:
    """Each replicate's seed depends on its scenario and number alone."""
    scenario = zlib.crc32(repr(sorted(arm.scenario.items())).encode())
    seeds = (np.random.SeedSequence(seed, spawn_key=(scenario, number)) for number in numbers)
    with serial_blas():
        return [arm.score(own, **arm.scenario) for own in seeds]


def _means(arm: Arm, scores: list[Scores]) -> pd.DataFrame:
    figures = pd.DataFrame([[each[key] for key in scores[0]] for each in scores], dtype=float)
    method, measure = zip(*scores[0], strict=True)
    errors = {"mean": figures.mean(), "mcse": figures.sem(), "replicates": figures.count()}
    return pd.DataFrame({**arm.scenario, "method": method, "measure": measure, **errors})


@contextmanager
def _pool(workers: int | None) -> Iterator[Executor]:
    import loky  # unlike the standard pool, it does not run the user's script again in each worker

    count = loky.cpu_count() if workers is None else whole("workers", workers, 1)
    with warnings.catch_warnings():
        # loky replaces a worker whose memory has grown, as it does on compiling. No job is lost.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while")
        with ThreadPoolExecutor(1) if count == 1 else loky.ProcessPoolExecutor(count) as pool:
            yield pool
