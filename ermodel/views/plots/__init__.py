"""Plots. Each draws on a sheet that it is given, and returns the inches of height it needs."""
