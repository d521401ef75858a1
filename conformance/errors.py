"""The errors that end a command with a message, and the exit status of each."""


class ConformanceError(Exception):
    status: int


class InputError(ConformanceError):
    """Bad usage, or a file that cannot be used."""

    status = 2


class ImplementationError(ConformanceError):
    """The implementation could not be started, or broke the protocol."""

    status = 3
