from conformance.runner.tally import Tally as Ledger  # noqa: F401
