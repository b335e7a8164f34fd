"""From a file or a DataFrame to a validated table. Knows nothing of models."""
