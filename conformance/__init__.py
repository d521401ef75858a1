"""The conformance suite: laws, adapters, reducer, reports and command line."""

__version__ = "0.1.0"
