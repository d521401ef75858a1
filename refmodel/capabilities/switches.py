"""The switches of each driver's config, each with the capability and the fact that stand for it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import UNSET

from refmodel.case import Case, Driver


class Switch(NamedTuple):
    """A switch is on if the config has all the values in `when`, or lacks a value in `unless`.

    Then the case needs the capability `DRIVER:capability`, and has the fact `config:fact`.
    """

    capability: str | None
    fact: str | None
    meaning: str
    when: Mapping[str, object] = {}
    unless: Mapping[str, object] = {}

    def is_on(self, config: object) -> bool:
        if self.unless:
            return any(getattr(config, name) != value for name, value in self.unless.items())
        return all(getattr(config, name) == value for name, value in self.when.items())


_NO_LIMITS = {"max_iterations": None, "max_rewrites": None}
_GREEDY = (
    Switch("ops", "op-based", "The op-based driver", unless={"ops": None}),
    # The op-based driver has no traversal order, so it needs neither of the next two.
    Switch("top-down", None, "Top-down traversal", {"ops": None, "top_down": True}),
    Switch("bottom-up", None, "Bottom-up traversal", {"ops": None, "top_down": False}),
    Switch(None, "top-down", "Top-down traversal", {"top_down": True}),
    Switch("strictness", "strict", "The two strict modes", unless={"strictness": "any-op"}),
    Switch("scope", "scope", "A scope", unless={"scope": None}),
    Switch("limits", None, "`max_iterations` and `max_rewrites`", unless=_NO_LIMITS),
    Switch(None, "max-rewrites", "`max_rewrites` is set", unless={"max_rewrites": None}),
    Switch(None, "one-iteration", "`max_iterations` is 1", {"max_iterations": 1}),
    Switch("fold", "fold", "Folding", {"fold": True}),
    Switch("no-fold", None, "No folding", {"fold": False}),
    Switch(
        "merge-constants",
        "merge-constants",
        "Merging and hoisting constants",
        {"merge_constants": True},
    ),
    Switch("keep-constants", None, "Leaving constants where they are", {"merge_constants": False}),
    Switch("simplify", "simplify", "Normal region simplification", unless={"simplify": "disabled"}),
    Switch(
        "merge-blocks",
        "merge-blocks",
        "Aggressive region simplification",
        {"simplify": "aggressive"},
    ),
    Switch("cse", "cse", "Common subexpression elimination between iterations", {"cse": True}),
)
_CONVERSION = (
    Switch("full", "full", "Full conversion", {"mode": "full"}),
    Switch("analysis", "analysis", "Analysis conversion", {"mode": "analysis"}),
    Switch("ops", "roots", "The conversion runs on a list of ops", unless={"ops": UNSET}),
    Switch("rollback", None, "Rollback mode", {"rollback": True}),
    Switch("no-rollback", "no-rollback", "No-rollback mode", {"rollback": False}),
    Switch("fold-before-patterns", None, "Folding before patterns", {"folding": "before-patterns"}),
    Switch(
        "fold-after-patterns",
        "fold-after-patterns",
        "Folding after patterns",
        {"folding": "after-patterns"},
    ),
    Switch("fold-never", "fold-never", "No folding", {"folding": "never"}),
    Switch(
        "keep-casts",
        "keep-casts",
        "`build_materializations` may be off",
        {"build_materializations": False},
    ),
)

SWITCHES: dict[Driver, tuple[Switch, ...]] = {
    "verify": (),
    "walk": (),
    "greedy": _GREEDY,
    "conversion": _CONVERSION,
}
BY_CAPABILITY = {
    f"{driver}:{switch.capability}": switch
    for driver, switches in SWITCHES.items()
    for switch in switches
    if switch.capability
}


def switched_on(case: Case) -> list[Switch]:
    return [switch for switch in SWITCHES[case.driver] if switch.is_on(case.config)]
