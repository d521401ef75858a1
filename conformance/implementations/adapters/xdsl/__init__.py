"""The adapter for xDSL. It writes each case as Python code on xDSL's API, and runs that code.

`export --pytest` prints the same code. Only `adapter.py` and `support.py` import xDSL.
"""
