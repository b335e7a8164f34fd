"""Each model with its priors. Knows nothing of files or ranks."""
