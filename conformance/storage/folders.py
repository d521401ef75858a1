"""Keeps two commands from writing into one folder at the same time."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.errors import InputError


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Lock the folder itself, to leave no lock file. A new folder is removed if it stays empty."""
    made = [each for each in (folder, *folder.parents) if not os.path.exists(each)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"{folder}: error: cannot write: {error.strerror}") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder}: error: another run is writing here") from None
        yield
    finally:
        with suppress(OSError):
            for each in made:
                each.rmdir()
        os.close(descriptor)
