"""Recording from a real browser."""
