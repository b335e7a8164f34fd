"""Funding rules, the draw, flags and shortlists, on tallies and plain arrays."""
