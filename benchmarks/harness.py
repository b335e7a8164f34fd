"""Times whole processes side by side, with warm caches."""

import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("ERMODEL_SHARED", ROOT.parent / "shared"))
ERMODEL = [sys.executable, "-m", "ermodel"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str

    @property
    def rhat(self):
        """The worst R-hat that the process printed."""
        found = re.findall(r"R-hat (?:of \w+ is )?(\d+\.\d+)", self.output)
        return max(map(float, found), default=float("nan"))


def run(command):
    # Users' installations keep bytecode, so the contenders may too.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{text[-3000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024, text)


def race(title, contenders, repeats=3, once=()):
    """Print and return each contender's median time; ratios are to the first contender.

    Contenders take turns after a warm-up run. Those named in `once` have no cache to warm and
    take long, so they run a single time. A command may be a function that returns one.
    """
    runs = {name: [] for name in contenders}
    for turn in range(repeats + 1):
        for name, command in contenders.items():
            if turn == repeats or name not in once:
                runs[name].append(run(command() if callable(command) else command))
    timings = {}
    for name, made in runs.items():
        timed = made[1:] or made
        seconds = statistics.median(timing.seconds for timing in timed)
        timings[name] = Timing(seconds, max(t.megabytes for t in timed), timed[-1].output)
    first = next(iter(timings.values()))
    print(f"\n{title}")
    for name, timing in timings.items():
        print(
            f"  {name:28}{timing.seconds:8.2f} s{timing.seconds / first.seconds:7.1f}x"
            f"{timing.megabytes:7.0f} MB   R-hat {timing.rhat:.3f}"
        )
    return timings


def target(description, met):
    print(f"  {'met   ' if met else 'MISSED'} {description}")


def describe_machine():
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
