"""The errors that users are meant to see."""


class InputError(ValueError):
    """A mistake in the data or the options. The message names the cause and the remedy."""


class NotConvergedError(RuntimeError):
    """A decision was asked of a fit whose chains have not converged."""
