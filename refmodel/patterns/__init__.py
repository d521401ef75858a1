"""The pattern language, and how its references and guards are read."""
