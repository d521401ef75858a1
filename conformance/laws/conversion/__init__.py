"""The laws of dialect conversion."""
