"""The 1:N value mapping: what stands for each value while its replacement is delayed."""

from collections.abc import Sequence

from refmodel.ir.core import Type, Value, types_of

Values = tuple[Value, ...]


class ValueMapping:
    """A graph with two kinds of edge: from a value to its replacements, and from values to a cast.

    Its invariant: every list of values that the edges lead to holds the same data as the value
    that they start from, and no cast ever hides a replacement.

    Say that one pattern replaces the tuple `%t` with `%a, %b`, another replaces `%a` with `%c`,
    and a third needs the tuple as an `i64`, for which the driver builds `%w = cast(%c, %b)`:

        chain([%t])        = (%t), (%a, %b), (%c, %b), (%w)
        lookup(%t, [i64])  = (%w)       for a pattern with a converter, or a user that remains
        resolve([%t])      = (%c, %b)   for a pattern without a converter
    """

    def __init__(self) -> None:
        self.replacements: dict[Value, Values] = {}
        self.casts: dict[Values, Values] = {}
        self.adapted: set[Value] = set()  # The results of casts that only adapt a type.

    def replace(self, old: Value, new: Sequence[Value]) -> None:
        """With no new values, `old` is dropped."""
        self.replacements[old] = tuple(new)
        self.casts.pop((old,), None)

    def remember_cast(self, inputs: Values, results: Sequence[Value]) -> None:
        """Offer a cast for reuse. Only the latest cast of the same values is offered."""
        self.casts[inputs] = tuple(results)

    def forget_replacement(self, old: Value) -> None:
        self.replacements.pop(old, None)

    def forget_cast(self, inputs: Values) -> None:
        self.casts.pop(inputs, None)

    def targets(self) -> set[Value]:
        """The values that some edge leads to."""
        return set().union(*self.replacements.values(), *self.casts.values())

    def chain(self, values: Sequence[Value]) -> list[Values]:
        """`values`, then each list that stands for them, oldest first."""
        links: list[Values] = []
        link: Values | None = tuple(values)
        while link and link not in links:
            links.append(link)
            link = self._after(link)
        return links

    def lookup(self, value: Value, types: Sequence[Type]) -> Values | None:
        """The newest link of the chain that has these types, which may be the value itself."""
        wanted = list(types)
        return next((link for link in self.chain([value])[::-1] if types_of(link) == wanted), None)

    def resolve(self, values: Sequence[Value]) -> Values:
        """Follow the replacements alone, to values that are still in the IR."""
        current = tuple(values)
        while any(self.replacements.get(value) for value in current):
            current = tuple(new for old in current for new in self.replacements.get(old) or (old,))
        return current

    def _after(self, link: Values) -> Values | None:
        """Each value's own edge comes first, and only then a cast of all of them together."""
        each = tuple(new for old in link for new in self._edge((old,)) or (old,))
        return each if each != link else self._edge(link)

    def _edge(self, values: Values) -> Values | None:
        """The edge that leaves exactly these values. A dropped value has none."""
        if len(values) == 1 and values[0] in self.replacements:
            return self.replacements[values[0]] or None
        return self.casts.get(values)
