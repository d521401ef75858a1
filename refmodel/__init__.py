"""An executable specification of MLIR's conversion driver, greedy driver and verifier."""

from refmodel.case import Case
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.verifier import verify
from refmodel.outcome import Outcome
from refmodel.run import run

__version__ = "0.2.0"
__all__ = ["Case", "CaseError", "MisuseError", "Outcome", "ParseError", "parse", "run", "verify"]
