"""The ways in which a case can be at fault."""


class CaseError(Exception):
    """The case is not one that an implementation can be blamed for."""


class MisuseError(CaseError):
    """A pattern broke a precondition of the rewriter."""
