"""The replaceable parts of the model, and the context that the parts of one run share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from refmodel.case import Case
from refmodel.rewriting.events import Event

T = TypeVar("T")
E = TypeVar("E", bound=Event)


class Parts:
    """The classes that a run is made of: those of the specification, with some overridden.

    An override is a subclass of a part. A run asks for `parts[CostModel]`, and gets that class
    with its overrides mixed in, the last one outermost:

        class FirstPatternOnly(CostModel):
            def patterns_for(self, name):
                return super().patterns_for(name)[:1]

        refmodel.run(case, CHECKED.overridden(FirstPatternOnly))

    An override of a base class, such as `Rewriter`, applies to every part that derives from it.
    """

    def __init__(self, *overrides: type) -> None:
        self.overrides = overrides
        self._classes: dict[type, Any] = {}

    def overridden(self, *overrides: type) -> Parts:
        return Parts(*self.overrides, *overrides)

    def __getitem__(self, part: type[T]) -> type[T]:
        if part not in self._classes:
            mixins = [each for each in self.overrides[::-1] if issubclass(part, _part_of(each))]
            self._classes[part] = _mixed((*mixins, part)) if mixins else part
        return self._classes[part]  # type: ignore[no-any-return]


@lru_cache(maxsize=256)  # A new class is slow to make, and Python runs it slowly at first.
def _mixed(bases: tuple[type, ...]) -> type:
    return type(bases[-1].__name__, bases, {})


@lru_cache(maxsize=256)
def _part_of(override: type) -> type:
    """The nearest class of the model that the override derives from."""
    return next(base for base in override.__mro__[1:] if base.__module__.startswith("refmodel."))


class Context:
    """One run of a driver: its case, its parts, and the one sink that all its events go to."""

    def __init__(self, case: Case, parts: Parts) -> None:
        self.case = case
        self.parts = parts
        self._handlers: dict[type, list[Callable[[Any], object]]] = defaultdict(list)

    def on(self, kind: type[E], handler: Callable[[E], object]) -> None:
        """Subscribe to the events of exactly this class."""
        self._handlers[kind].append(handler)

    def emit(self, event: Event) -> None:
        for handler in self._handlers[type(event)]:
            handler(event)
