"""Recording in a Chrome that someone else is using."""
