"""Results: their data, and their forms for people and for CI systems."""
