"""From draws of the effects to rank measures, on plain arrays. Rank 1 is the largest effect."""
