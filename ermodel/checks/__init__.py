"""The computations behind a panel chair's questions, on votes and plain arrays."""
