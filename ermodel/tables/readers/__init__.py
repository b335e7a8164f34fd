"""From tables of text to validated votes, leagues and surveys."""
