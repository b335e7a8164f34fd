"""Rank things measured with noise."""
