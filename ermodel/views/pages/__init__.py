"""HTML: the report, and the display in Jupyter."""
