"""The text form of a case: IR in generic form, with all the rest in `//@` comments.

`syntax` has the grammar, and `schema` says what the classes of a case allow in each place. No
step, guard, reference or option is listed here: each gets its spelling from its class's fields.
"""

from conformance.storage.text.reader import from_text, read_source, with_options
from conformance.storage.text.writer import directives, to_text

__all__ = ["directives", "from_text", "read_source", "to_text", "with_options"]
