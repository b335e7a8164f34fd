"""The public functions: each wires a reader to a model and returns a result."""
