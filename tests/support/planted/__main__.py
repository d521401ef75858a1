"""An adapter that relays to the real one and adds a bug: python -m planted BUG [COMMAND...]

COMMAND starts the real adapter, by default that of the installed MLIR. Its identity, its log, its
crashes and its hangs come through as they are.
"""

import resource
import sys

import msgspec

from planted import BUGS
from planted.bug import RealAdapter, Run
from refmodel.case import Case


class Request(msgspec.Struct):
    case: Case | None = None


def installed_adapter():
    from conformance.implementations.adapters import mlir  # It is slow to import.

    return mlir.command()


def main(name, *command):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    bug, real = BUGS[name], RealAdapter(command or installed_adapter())
    for request in sys.stdin.buffer:
        reply = real.exchange(request)
        case = msgspec.json.decode(request, type=Request).case
        if case is not None and case.driver == bug.driver:
            run = Run(case, reply, real)
            bug.spoil(run)
            reply = run.reply()
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()


main(*sys.argv[1:])
