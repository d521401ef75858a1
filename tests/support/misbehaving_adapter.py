"""An adapter that goes wrong in the way that its argument names."""

import json
import os
import signal
import sys
import time

MODE = sys.argv[1]
CAPABILITIES = ["verify", "greedy", "greedy:top-down", "greedy:no-fold", "greedy:keep-constants"]


def send(**reply):
    print(json.dumps(reply), flush=True)


def hello():
    if MODE == "exits-at-once":
        sys.exit("no licence server")
    if MODE == "mute":
        time.sleep(600)
    if MODE == "banner":
        print("Welcome!", flush=True)
    capabilities = {"incapable": [], "bad-tree": [*CAPABILITIES, "ir-json"]}.get(MODE, CAPABILITIES)
    protocol = 2 if MODE == "other-protocol" else 1
    send(name=MODE, version="1", protocol=protocol, capabilities=capabilities)


def run(number, request):
    match MODE:
        case "dies":
            print("assertion failed", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        case "dies-later" if number > 1:
            sys.exit(1)
        case "closes-stdout":
            os.close(1)
            time.sleep(600)
        case "hangs":
            time.sleep(600)
        case "eats-memory":
            hoard = b"x" * 2**27
            time.sleep(len(hoard))
        case "no-newline":
            print('{"status": "success"}', end="", flush=True)
        case "garbage":
            print("\x1b[31m<not json>", flush=True)
        case "endless-line" | "floods-stderr":
            while True:
                os.write(1 if MODE == "endless-line" else 2, b"x" * 2**16)
        case "unparsable-ir":
            send(status="success", ir="not IR")
        case "bad-tree":
            send(status="success", ir={"name": "lo.op", "operands": ["nowhere"]})
        case "unsupported":
            send(status="unsupported", message="not today")
        case "claims-crash":
            send(status="crash")
        case "aborts":
            send(status="fatal", message="LLVM ERROR")
        case "slow":
            time.sleep(0.3)
            send(status="success")
        case _:
            send(status="success")


for number, request in enumerate(sys.stdin):
    run(number, request) if number else hello()
