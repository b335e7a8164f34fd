"""Plans for a call's reviews: how many, by whom, and for which proposals next."""
