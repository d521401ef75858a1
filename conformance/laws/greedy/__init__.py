"""The laws of the greedy drivers."""
