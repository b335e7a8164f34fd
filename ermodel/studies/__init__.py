"""Simulators with known truth, and the studies that score methods against it."""
