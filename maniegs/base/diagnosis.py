"""What `doctor` finds."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from maniegs.base.errors import InputError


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


def report_findings(findings: Iterable[Finding]) -> None:
    problems = []
    for finding in findings:
        print(finding, flush=True)
        if finding.verdict == "problem":
            problems.append(finding.subject)
    if problems:
        raise InputError(f"mend the problems above: {', '.join(problems)}")
