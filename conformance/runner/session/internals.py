"""All that we use of pytest and pytest-xdist without their promise. A test watches each of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import pytest
from _pytest.mark.expression import Expression


def keyword_matcher(expression: str) -> Callable[[str], bool]:
    """Whether a name matches a `-k` expression. Raises `SyntaxError`."""
    compiled = Expression.compile(expression)
    return lambda name: compiled.evaluate(lambda word, /, **_: word.lower() in name)


def undelivered_reports(config: pytest.Config) -> Iterator[pytest.TestReport]:
    """The reports that workers had sent when an interruption ended xdist's loop."""
    session: Any = config.pluginmanager.get_plugin("dsession")
    while session is not None and not session.queue.empty():
        event, arguments = session.queue.get()
        if event == "testreport":
            yield arguments["rep"]
