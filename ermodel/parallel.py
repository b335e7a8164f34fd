"""Array work on every core, with results that do not depend on how many there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8  # each holds a batch in memory, and the gain flattens out


def serial_blas() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread: ours are small matrices, and its sums vary with the thread count."""
    limit: AbstractContextManager[Any] = _libraries().limit(limits=1, user_api="blas")
    return limit


@cache
def _libraries() -> Any:
    """Found once, since the search takes longer than many a job."""
    import scipy.linalg  # noqa: F401  # SciPy has a BLAS of its own

    return ThreadpoolController()


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in threads. It runs only a little ahead, so Ctrl-C and memory stay in hand."""
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    running: deque[Future[Result]] = deque()
    with serial_blas(), ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
