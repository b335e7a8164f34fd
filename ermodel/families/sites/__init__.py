"""The survey models: sites ranked by their counts for the effort spent."""
