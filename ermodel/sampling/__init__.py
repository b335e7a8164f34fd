"""Samplers, diagnostics and the one extension loop. Knows nothing of any particular model."""
