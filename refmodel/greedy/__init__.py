"""The greedy pattern rewrite drivers. Start reading at `driver.py`."""
