"""A user's Python object, run in this process so that a debugger and coverage see it."""

from __future__ import annotations

import traceback
from bdb import BdbQuit
from typing import Any

import msgspec

from conformance.errors import ImplementationError
from conformance.implementations import signatures
from conformance.implementations.interface import Build
from conformance.implementations.model import OutOfTime, cpu_limit
from refmodel.capabilities import IR_JSON, granted
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

HANG_SECONDS = 5.0
LATER_HANG_SECONDS = 0.5
"""Of CPU time, so a stop at a breakpoint is no hang. Reducing a known hang need not wait long."""


class InProcess:
    def __init__(self, driver: Any, default_name: str = "") -> None:
        for needed in ("capabilities", "run"):
            if not hasattr(driver, needed):
                raise ImplementationError(f"the driver {driver!r} has no `{needed}`")
        self._driver = driver
        self._seconds = HANG_SECONDS
        self.name = str(getattr(driver, "name", default_name or type(driver).__name__))
        self.version = str(getattr(driver, "version", ""))
        self.build = Build(str(getattr(driver, "revision", "")))
        self.capabilities = granted(driver.capabilities) - {IR_JSON}

    def run(self, case: Case) -> Outcome:
        """An exception is the object's way to crash."""
        try:
            with cpu_limit(self._seconds):
                reply = self._driver.run(case)
        except OutOfTime:
            self._seconds = LATER_HANG_SECONDS
            return Outcome("timeout")
        except CaseError as error:
            return Outcome("unsupported", message=str(error))
        except BdbQuit:
            raise
        except Exception as error:
            log = traceback.format_exc().strip()
            signature = signatures.of_crash(log, type(error).__name__)
            return Outcome("crash", message=log, signature=signature)
        try:
            return msgspec.convert(msgspec.to_builtins(reply), Outcome)
        except (TypeError, msgspec.ValidationError) as error:
            raise ImplementationError(f"{self.name} returned no valid outcome: {error}") from None
