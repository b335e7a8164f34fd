"""Wording, notes, the columns of tables, and plain text. Knows nothing of what is ranked."""
