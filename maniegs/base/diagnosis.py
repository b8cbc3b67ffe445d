"""What `doctor` finds."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A "problem" stops ManiEGS; a "note" does not. The text of either ends in its cure."""

    verdict: Literal["ok", "note", "problem"]
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:8} {self.subject}: {self.text}"


def attempt(subject: str, check: Callable[[], str]) -> Finding:
    """Run a part of the product for real. Whatever goes wrong is the finding."""
    try:
        return Finding("ok", subject, check())
    except Exception as fault:
        return Finding("problem", subject, str(fault) or type(fault).__name__)
