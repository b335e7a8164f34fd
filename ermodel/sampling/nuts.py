"""NUTS through nutpie, for any PyMC model.

nutpie cannot resume a run, so each chain is started again from its last point, is tuned
there, and its new draws follow the old ones.
"""

import dataclasses
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.sampling.sampler import Run, Sampler, Tick
from ermodel.sampling.settings import Settings

TARGET_ACCEPTS = (0.85, 0.95, 0.99, 0.999)  # each rerun after divergences takes the next
NEGLIGIBLE = 20  # a fall in log probability
STATS = {
    "diverging": "diverging",
    "logp": "lp",
    "energy": "energy",
    "depth": "tree_depth",
    "n_steps": "n_steps",
    "step_size": "step_size",
}


class Nuts(Sampler):
    name = "nuts"
    cheap = False

    def __init__(self, model: Callable[[], Any], settings: Settings, traps: bool = False) -> None:
        super().__init__(settings)
        self._model, self._traps = model, traps

    @cached_property
    def _compiled(self) -> Any:
        import nutpie

        from ermodel.families.imports import double_precision

        with double_precision(), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the compilers' remarks on their own caches
            return nutpie.compile_pymc_model(self._model())

    def start(self, rng: np.random.Generator) -> Arrays:
        return {"care": np.array(0)}

    def resumed(self, run: Run, rng: np.random.Generator) -> Arrays:
        """Each chain is tuned again, so any point of the right size will do."""
        fits = run.state["points"].shape[1] == self._compiled.n_dim
        return run.state if fits else {"care": run.state["care"]}

    def more_careful(self, state: Arrays) -> Arrays | None:
        care = state["care"] + 1
        return {**state, "care": np.array(care)} if care < len(TARGET_ACCEPTS) else None

    def rescued(self, state: Arrays) -> Arrays | None:
        masses, points = state["log_masses"], state["points"]
        # The masses ignore correlations. So the margin is wide, and the model must be a known one.
        lost = masses < masses.max() - NEGLIGIBLE - points.shape[1] / 2
        moved = np.where(lost[:, None], points[masses.argmax()], points)
        return {**state, "points": moved} if self._traps and lost.any() else None

    def run(self, state: Arrays, draws: int, rng: np.random.Generator, tick: Tick) -> Run:
        from ermodel.sampling.density import kept_variables

        chains, cores = self.settings.chains, os.cpu_count() or 1
        running: list[Any] = []
        traces: list[Any] = []
        try:
            for chain in range(chains):
                for waiting in range(len(running), min(chain + cores, chains)):
                    running.append(self._launch(state, waiting, draws, rng))
                traces.append(_wait(running[chain], lambda: tick(len(traces) / chains)))
        except BaseException:
            for sampler in running[len(traces) :]:
                with suppress(Exception):  # it may have ended already
                    sampler.cancel()
            raise

        def gather(group: str, name: str) -> Floats:
            return np.concatenate([trace[group][name].to_numpy() for trace in traces])

        names = [variable.name for variable in kept_variables(self._model())]
        stats = {ours: gather("sample_stats", theirs) for theirs, ours in STATS.items()}
        points = gather("sample_stats", "unconstrained_draw")
        # Height times width: roughly the probability of the region that each chain moves in.
        widths = np.array([np.log(chain.std(axis=0) + 1e-300).sum() for chain in points])
        ends = {"points": points[:, -1].copy(), "log_masses": stats["lp"].mean(axis=1) + widths}
        return Run({name: gather("posterior", name) for name in names}, stats, state | ends)

    def _launch(self, state: Arrays, chain: int, draws: int, rng: np.random.Generator) -> Any:
        import nutpie

        return nutpie.sample(
            dataclasses.replace(self._compiled, initial_point_func=self._starter(state, chain)),
            chains=1,
            draws=draws,
            tune=max(self.settings.tune, 1),
            seed=int(rng.integers(1, 2**31)),
            target_accept=TARGET_ACCEPTS[int(state["care"])],
            save_warmup=False,
            store_unconstrained=True,
            progress_bar=False,
            blocking=False,
        )

    def _starter(self, state: Arrays, chain: int) -> Callable[[int], Floats]:
        """From a seed to the chain's last point, or to a first one about the prior's centre."""
        if "points" in state:
            return lambda seed: state["points"][chain].copy()
        given = self.settings.initial_values
        start = given[chain] if given else None
        return self._from_values(start) if start else self._compiled.initial_point_func

    def _from_values(self, start: dict[str, Any]) -> Callable[[int], Floats]:
        from pymc.initial_point import make_initial_point_fn

        from ermodel.families.imports import double_precision
        from ermodel.sampling.density import check_sampled

        model = self._model()
        check_sampled(model, start)
        propose = double_precision()(make_initial_point_fn)(
            model=model,
            overrides={name: np.asarray(value, dtype=float) for name, value in start.items()},
            jitter_rvs={variable for variable in model.free_RVs if variable.name not in start},
            return_transformed=True,
        )
        names = [value.name for value in model.value_vars]

        def flat(seed: int) -> Floats:
            point = propose(seed)
            given: Floats = np.concatenate([np.ravel(point[name]) for name in names])
            # nutpie refuses a start where any slope is exactly 0, as at the top of a prior.
            return given + np.random.default_rng(seed).normal(0, 1e-9, len(given))

        return flat


def _wait(sampler: Any, on_pause: Callable[[], None]) -> Any:
    while True:
        try:
            return sampler.wait(timeout=0.2)
        except TimeoutError:
            on_pause()
        except RuntimeError as error:
            if "initialization points" not in str(error):
                raise
            raise InputError(
                "The model's density cannot be computed at any starting point. "
                "Check its priors against the data, and any initial_values."
            ) from None
