"""The suite as pytest tests, which pytest-xdist spreads over cores and machines."""
