"""PyMC and PyTensor, imported without their notices. Import this only where a graph is built."""

import atexit
import logging
import os
import shlex
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any


def _provide_cache() -> None:
    """PyTensor keeps what it compiles in the home folder, and fails where that is read-only."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111, as Path's raises without a home
    usual = home / ".pytensor" if os.access(home / ".pytensor", os.F_OK) else home
    if not (os.access(usual, os.W_OK) and usual.is_dir()):
        atexit.register(shutil.rmtree, cache := tempfile.mkdtemp(), ignore_errors=True)
        own = os.environ.get("PYTENSOR_FLAGS", "")  # the user's come last, and so prevail
        os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={shlex.quote(cache)},{own}"


_provide_cache()
# The fast path needs no C compiler and no BLAS of PyTensor's own, so their absence is no news.
for _name in ("pytensor.configdefaults", "pytensor.link.c.cmodule", "pytensor.tensor.blas"):
    logging.getLogger(_name).setLevel(logging.ERROR)

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # ArviZ 0.23 announces its successor
    import arviz_base  # noqa: F401  # it scans all loaded modules, so it is quickest to load first
    import pymc as pm
    import pytensor
    import pytensor.tensor as pt
    from pytensor.compile.mode import Mode
    from pytensor.graph.replace import vectorize_graph


def double_precision() -> Any:
    """The context in which every graph is built, whatever floatX the user has set."""
    return pytensor.config.change_flags(floatX="float64")


__all__ = ["Mode", "double_precision", "pm", "pt", "pytensor", "vectorize_graph"]
