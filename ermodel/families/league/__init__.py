"""The league models: units scattered about a centre that may depend on their size."""
