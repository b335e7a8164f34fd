"""Text, exports, plots and the report. They show results, and compute none."""
