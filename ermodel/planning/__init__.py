"""Where reviews are worth spending, and who is to write them. Works on plain arrays."""
