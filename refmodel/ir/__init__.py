"""The IR, its text, and its verifier. Start reading at `core.py`, then `verifier.py`."""
