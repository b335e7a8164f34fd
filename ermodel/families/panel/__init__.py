"""The panel models: proposals graded by assessors."""
