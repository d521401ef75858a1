"""The pattern language: its syntax, and what it does to the IR."""
