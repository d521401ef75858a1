"""The dialect conversion driver. Start reading at `legalizer.py`."""
