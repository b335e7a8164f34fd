"""PyMC and PyTensor, imported without their notices. Import this only where a graph is built."""

import logging
import warnings

# The fast path needs no C compiler and no BLAS of PyTensor's own, so their absence is no news.
for _name in ("pytensor.configdefaults", "pytensor.link.c.cmodule", "pytensor.tensor.blas"):
    logging.getLogger(_name).setLevel(logging.ERROR)

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # ArviZ 0.23 announces its successor
    import pymc as pm
    import pytensor.tensor as pt

__all__ = ["pm", "pt"]
