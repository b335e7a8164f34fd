"""Why a unit is where it is, in words for the person whom that concerns."""
