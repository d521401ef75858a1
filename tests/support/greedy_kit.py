"""A shorthand for small greedy cases, in which every value is an `i32`.

%a = const() 1          an op whose id is `a`; the dialect is `hi` unless given
op(%a) @u               an op whose id is `u`
%s = scope() {          a region, closed by `}`
^b(%x):                 a block
cond_br(%a; %a; ) ^b ^c a branch, with its operands in segments
"""

import re

import refmodel
from refmodel import capabilities
from refmodel.case import Case, GreedyConfig
from refmodel.ir.traits import CAST
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

OP = re.compile(r"(?:%(\w+) = )?([\w.]+)\(([^)]*)\)((?: \^\w+)*)(?: (\d+))?(?: @(\w+))?( \{)?")
PLAIN = {"fold": False, "merge_constants": False, "simplify": "disabled", "max_iterations": None}


def program(text):
    lines, closers = [], []
    for number, line in enumerate(filter(None, map(str.strip, text.splitlines()))):
        if line == "}":
            lines.append("})" + closers.pop())
        elif line.startswith("^"):
            lines.append(re.sub(r"%(\w+)", r'%\1: i32 loc("\1")', line))
        else:
            start, end, opens = _op(line, f"line{number}")
            lines.append(start + (" ({" if opens else end))
            closers += [end] if opens else []
    return '"builtin.module"() ({\n' + "\n".join(lines) + '\n}) : () -> () loc("m")\n'


def _op(line, default_id):
    result, name, operands, successors, value, id, opens = OP.fullmatch(line).groups()
    name = CAST if name == "cast" else name if "." in name else f"hi.{name}"
    values = re.findall(r"%\w+", operands)
    start = (f"%{result} = " if result else "") + f'"{name}"({", ".join(values)})'
    start += f"[{', '.join(successors.split())}]" if successors else ""
    start += f" <{{value = {value} : i32}}>" if value else ""
    end = " {own}" if name == CAST else ""
    if ";" in operands:
        sizes = ", ".join(str(part.count("%")) for part in operands.split(";"))
        end = f" {{segments = array<i32: {sizes}>}}"
    end += f" : ({', '.join(['i32'] * len(values))}) -> ({'i32' if result else ''})"
    return start, f'{end} loc("{id or result or default_id}")', opens


def function(body):
    return program(f"func() @f {{\n{body}\n}}")


def case(ir, *patterns, listener=False, claims=(), **config):
    """Folding, merging, simplification and limits are off unless asked for."""
    greedy = GreedyConfig(**PLAIN | config)
    return Case(
        driver="greedy", ir=ir, patterns=patterns, greedy=greedy, listener=listener, claims=claims
    )


def walk(ir, *patterns):
    return Case(driver="walk", ir=ir, patterns=patterns, listener=True)


def mark(root, name="mark", *guards, benefit=1, op=ref.ROOT):
    unmarked = lang.Not(lang.HasAttribute(name, op=op))
    return lang.Pattern(
        name, root, (lang.Modify(op, {name: "unit"}),), (unmarked, *guards), benefit
    )


def rename(root, new, name="rename"):
    create = lang.Create(new, (ref.Operands(),), (ref.TypesOf(ref.Results()),), like=ref.ROOT)
    return lang.Pattern(name, root, (create, lang.Replace((ref.Results(ref.Created(0)),))))


PROBE = lang.Pattern("probe", None, (lang.Fail(),), benefit=9)
TOUCH = lang.Pattern("touch", "hi.op", (lang.Modify(attributes={"touched": "unit"}),))


def visits(outcome):
    return " ".join(attempt.op for attempt in outcome.trace if attempt.pattern == "probe")


def applied(outcome):
    return [attempt.pattern for attempt in outcome.trace if attempt.result == "applied"]


class Model:
    capabilities = capabilities.ALL
    run = staticmethod(refmodel.run)
