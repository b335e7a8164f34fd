"""Each decision as users hold it, with the method of a ranking that makes it."""
