"""Gate results, rendered for people and machines."""
