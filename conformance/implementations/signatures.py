"""A crash's signature: one line that tells its cause from other causes, the same in every run.

It has no addresses, paths or line numbers, so it also survives a rebuild of the implementation.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

FRAMES = 3
MAX_LENGTH = 300

_ASSERTION = re.compile(r":\d+: (?P<function>.*): Assertion [`'](?P<text>.*)' failed")
_UNREACHABLE = re.compile(r"(?:^(.*)\n)?^UNREACHABLE executed", re.MULTILINE)
_SANITIZER = re.compile(
    r"(?:ERROR|WARNING): (?P<tool>\w+Sanitizer): (?P<kind>[A-Za-z][A-Za-z -]*?)"
    r"(?= on\b| *[^\w -]|$)"
    r"|: runtime error: (?P<undefined>.*)",
    re.MULTILINE,
)
_SANITIZER_FRAME = re.compile(r"^ *#\d+ (?:0x\w+ in )?(.+?) \S+(?: \(\S+\))?$", re.MULTILINE)
# What the adapter for MLIR prints, in Process.cpp.
_CAUSE = re.compile(r"^crashed: (.*)$", re.MULTILINE)
_FRAME = re.compile(r"(?<=^  in )_ZN\S+$", re.MULTILINE)
_EXCEPTION = re.compile(
    r'^  File "(?:.*/)?(?P<file>.*)", line \d+, in (?P<function>.*)\n'
    r"(?:    .*\n|  \[Previous .*\n)*(?P<type>[\w.]+)(?::|$)",
    re.MULTILINE,
)


def of_crash(log: str, ending: str) -> str:
    """The most exact cause that the log shows, or else `ending`, such as "SIGKILL"."""
    for read in _assertion, _sanitizer, _backtrace, _exception:
        if signature := read(log):
            return signature[:MAX_LENGTH]
    return ending


def of_fatal(message: str) -> str:
    """The first line of a deliberate abort's message, without what it quotes from the case."""
    line = message.strip().partition("\n")[0].removeprefix("LLVM ERROR: ")
    line = re.sub(r"""(?<!\w)'.*?'|".*?"|\{.*?\}|[%^@][\w#]+|\b\d\w*""", "_", line)
    return f"fatal error: {line}"[:MAX_LENGTH].rstrip(": ")


def is_dying(log: str) -> bool:
    """Whether the process has begun to report a crash, which may take it a while."""
    return any(start.search(log) for start in (_ASSERTION, _SANITIZER, _CAUSE))


def excerpt(log: str, length: int) -> str:
    """The end of the log with readable frames, or the start of a sanitizer's long report."""
    if report := _SANITIZER.search(log):
        return log[log.rfind("\n", 0, report.start()) + 1 :][:length]
    return _FRAME.sub(lambda frame: _demangled(frame[0]), log)[-length:]


def frames(log: str) -> list[str]:
    """The functions of MLIR that the adapter named as it died, the innermost first."""
    return [_demangled(frame) for frame in _FRAME.findall(log)]


def _assertion(log: str) -> str:
    if found := _ASSERTION.search(log):
        return f"Assertion `{found['text']}' failed in {_plain_name(found['function'])}"
    if found := _UNREACHABLE.search(log):
        return f"UNREACHABLE executed: {found[1] or ''}".rstrip(": ")
    return ""


def _sanitizer(log: str) -> str:
    if not (found := _SANITIZER.search(log)):
        return ""
    if found["undefined"]:
        what = re.sub(r"'.*?'|-?\b\d\w*", "_", found["undefined"])
        cause = f"UndefinedBehaviorSanitizer: {what}"
    else:
        cause = f"{found['tool']}: {found['kind']}"
    # Later stacks tell where the memory was freed and allocated.
    first_stack = log[found.end() :].partition("\n\n")[0]
    names = [_plain_name(frame) for frame in _SANITIZER_FRAME.findall(first_stack)]
    within = [name for name in names if name.startswith("mlir::")]
    named = [name for name in names if re.fullmatch(r"[A-Za-z][\w:~]*", name)]
    if found["kind"] == "stack-overflow":
        return _with_frames(cause, sorted(each for each in named if named.count(each) > 2))
    return _with_frames(cause, within or named)


def _backtrace(log: str) -> str:
    if not (causes := _CAUSE.findall(log)):
        return ""
    names = frames(log)
    # A recursion may be cut off at any of its functions.
    return _with_frames(causes[-1], sorted(names) if causes[-1] == "stack overflow" else names)


def _exception(log: str) -> str:
    places = _EXCEPTION.findall(log)
    return "{2} in {1} ({0})".format(*places[-1]) if places else ""


def _with_frames(cause: str, names: Iterable[str]) -> str:
    distinct = [name for name, _ in groupby(names)]
    return f"{cause} in {' < '.join(distinct[:FRAMES])}" if distinct else cause


def _plain_name(declaration: str) -> str:
    """`mlir::Block::erase` from `void mlir::Block::erase(int) const`, whichever compiler wrote it.

    A lambda gets the name of the function around it.
    """
    text = re.sub(r"(\(anonymous namespace\)|\{anonymous\})::|decltype ?\(auto\)", "", declaration)
    text = re.sub(r"operator(\(\)|[^\w(]+)", "operator", text)
    while (shorter := re.sub(r"<[^<>]*>", "", text)) != text:
        text = shorter
    return re.split(r"[ *&]", text.partition("(")[0].strip())[-1]


def _demangled(symbol: str) -> str:
    """`mlir::Block::erase` from `_ZN4mlir5Block5eraseEv`. The name ends at a template's `<`."""
    parts: list[str] = []
    rest = symbol.removeprefix("_ZN").removeprefix("K")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
    if parts and re.match(r"[CD]\d", rest):  # A constructor or a destructor.
        parts.append("~" * (rest[0] == "D") + parts[-1])
    return "::".join(parts)
