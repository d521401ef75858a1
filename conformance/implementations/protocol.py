"""The messages between the suite and an adapter, and the adapter's side of the exchange.

This module also runs under an adapter's own interpreter, so it needs only msgspec and the model.
"""

from __future__ import annotations

from typing import IO, Any

import msgspec

from conformance.errors import InputError
from refmodel.capabilities import IR_JSON
from refmodel.case import FORMAT, Case
from refmodel.errors import CaseError
from refmodel.outcome import Outcome

PROTOCOL = 1
MAX_LINE_BYTES = 32 * 2**20


class Hello(msgspec.Struct, frozen=True, tag="hello"):
    """The first request to a new process. The reply is an `Identity`."""

    protocol: int


class Run(msgspec.Struct, frozen=True, tag="run"):
    """Run one case. The reply is an `Outcome`."""

    case: Case


class Identity(msgspec.Struct, frozen=True, omit_defaults=True):
    """The reply to `hello`. Unknown fields and unknown capabilities are ignored."""

    name: str
    version: str
    protocol: int
    capabilities: tuple[str, ...]
    revision: str = ""
    assertions: bool = False
    sanitizers: tuple[str, ...] = ()


def serve(adapter: Any, name: str, requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer requests with an object that has `capabilities` and `run(case)`, until they end."""
    # An object is given a `Case`, whose IR is text, whatever it declares.
    identity = Identity(
        str(getattr(adapter, "name", name)),
        str(getattr(adapter, "version", "")),
        PROTOCOL,
        tuple(sorted(set(adapter.capabilities) - {IR_JSON})),
        str(getattr(adapter, "revision", "")),
    )
    for number, line in enumerate(iter(lambda: requests.readline(MAX_LINE_BYTES), b""), 1):
        if line.isspace():
            continue
        request = _decode(line, number)
        reply = identity if isinstance(request, Hello) else _run(adapter, request.case)
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()


_REQUESTS: msgspec.json.Decoder[Hello | Run] = msgspec.json.Decoder(Hello | Run)


def _decode(line: bytes, number: int) -> Hello | Run:
    try:
        return _REQUESTS.decode(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"request {number}: {error}") from None


def _run(adapter: Any, case: Case) -> object:
    if case.format != FORMAT:
        return Outcome("unsupported", message=f"case format {case.format} is not {FORMAT}")
    try:
        return adapter.run(case)
    except CaseError as error:
        return Outcome("unsupported", message=str(error))
