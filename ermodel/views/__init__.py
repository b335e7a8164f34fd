"""Plots and pages. They show what results hand them, and fit nothing."""
