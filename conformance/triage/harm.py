"""How bad it is when a law breaks, and how to say so. The worst findings come first."""

from __future__ import annotations

from enum import IntEnum


class Harm(IntEnum):
    WRONG_CODE = 0
    INVALID_IR = 1
    CRASH_OR_HANG = 2
    WRONG_STATUS = 3  # Or any other wrong behaviour that leaves correct code.
    NOTIFICATION = 4


_BY_HARM = {
    Harm.WRONG_CODE: {
        "meaning-preserved": "The program computes something else after the rewrite.",
        "cleanup-preserves-meaning": "The driver's own cleanup changes what the program computes.",
        "use-types-kept": "After the conversion, an op uses the wrong value or the wrong type.",
        "rollback-restores-ir": "A conversion that failed has changed the IR.",
        "analysis-is-pure": "An analysis has changed the IR.",
        "calls-take-effect": "A call of the rewriter does not do what it says.",
        "signature-applied": "A block ends up with other arguments than the pattern asked for.",
    },
    Harm.INVALID_IR: {"output-verifies": "The driver leaves invalid IR."},
    Harm.CRASH_OR_HANG: {
        "no-crash": "The implementation crashes or aborts.",
        "terminates": "The implementation does not finish.",
    },
    Harm.WRONG_STATUS: {
        "accepts-valid": "The verifier rejects valid IR.",
        "adaptor-operands": "A pattern is given the wrong operands.",
        "analysis-predicts": "An analysis is wrong about which ops can be legalized.",
        "barriers-kept": "A constant is hoisted out of a region that it must stay in.",
        "benefit-order": "A pattern applies though one of higher benefit was not tried.",
        "confluent": "Patterns whose order cannot matter give different results.",
        "constants-merged": "Constants are left unmerged, or are not hoisted.",
        "converges": "The driver gives up, though it has no limit.",
        "deterministic": "Two runs of the same case give different results.",
        "dominance": "The verifier accepts a use that its definition does not dominate.",
        "erased-never-visited": "The driver visits an op that was erased.",
        "failed-pattern-invisible": "A pattern that failed has changed the result.",
        "failure-justified": "A conversion fails that ought to succeed.",
        "first-order": "The driver's first visits are not in the order of its traversal.",
        "fixed-point": "The driver reports success, though there is more to rewrite.",
        "folding-switched-off": "An op is folded, though folding is off.",
        "follows-changes": "The driver does not revisit an op that has changed.",
        "idempotent": "A second run changes what the first one called finished.",
        "isolation": "The verifier accepts a use from outside an isolated op.",
        "root-is-no-benefit": "A pattern wins a tie against an earlier one by having a root.",
        "roots-respected": "The conversion touches an op outside its roots.",
        "legal-ir-untouched": "The conversion changes IR that was already legal.",
        "legalizable-succeeds": "The conversion misses a way to legalize an op.",
        "limits": "The driver does not keep to its limits.",
        "listener-passive": "Attaching a listener changes the result.",
        "locates-error": "The verifier blames the wrong op.",
        "matches-model": "The result differs from the reference model's.",
        "materializations-replace-casts": "Building the materializations changes more than casts.",
        "materializers-respected": "The driver does not do what the materializers said.",
        "merging-stays-small": "Merging blocks makes the number of block arguments explode.",
        "modes-agree": "The result depends on whether rollback is allowed.",
        "no-cleanup": "The walk folds or erases ops by itself.",
        "no-needless-casts": "The conversion leaves casts that it could have removed.",
        "patterns-in-turn": "The conversion skips a pattern, or tries them in the wrong order.",
        "plain-adaptor": "A pattern without a type converter is given another pattern's cast.",
        "preorder": "The conversion does not visit the ops in preorder.",
        "regions-simplified": "Region simplification leaves dead or duplicate code.",
        "scope": "The driver visits an op outside its scope.",
        "strictness": "The driver visits an op that its strict mode excludes.",
        "structure": "The verifier accepts malformed IR.",
        "success-is-legal": "The conversion reports success, though an illegal op is left.",
        "switches-respected": "The driver does something that its config switches off.",
        "ties-in-order": "A pattern applies though an earlier one of equal benefit was not tried.",
        "unlegalized-reported": "The conversion lists the wrong ops as not legalized.",
        "visits-once": "The walk does not visit each op once, from the inside out.",
    },
    Harm.NOTIFICATION: {
        "listener-complete": "The listener is not told of a change.",
        "analysis-is-silent": "The listener of an analysis is told of changes that never happen.",
        "events-add-up": "The listener's insertions and erasures do not add up.",
        "block-events-add-up": "The listener's insertions and erasures of blocks do not add up.",
        "calls-are-heard": "The listener is not told of a call of the rewriter.",
        "moves-reported": "The listener is not told that an op moved.",
        "flags": "The driver is wrong about whether it changed the IR.",
    },
}
_HARMS = {name: harm for harm, sentences in _BY_HARM.items() for name in sentences}


def harm_of(law: str) -> Harm:
    return _HARMS.get(law.partition(".")[2], Harm.WRONG_STATUS)


def sentence_for(law: str) -> str:
    """What it means that the law broke. A stored report may name a law that we do not know."""
    return _BY_HARM[harm_of(law)].get(law.partition(".")[2], f"The law {law} is broken.")
