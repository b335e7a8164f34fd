"""Saved fits, records and results folders, with their format versions."""
