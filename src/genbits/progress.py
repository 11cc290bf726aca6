"""The library never prints: long work reports to a callback."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the task's name, the steps done and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """The callback that shows nothing."""
