"""Adapters for real implementations."""
