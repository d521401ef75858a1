"""Greedy cases: a program, a config, and patterns that suit both."""
