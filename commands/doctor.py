"""Checking the installation."""

from itertools import chain

from commands.options import Env
from maniegs.base.errors import InputError


def doctor(env: Env = "tabletop") -> None:
    """Say what is installed, what is wrong, and how to mend it."""
    import agents.doctor
    import envs.doctor

    problems = []
    for finding in chain(envs.doctor.findings(env), agents.doctor.findings()):
        print(finding, flush=True)
        if finding.verdict == "problem":
            problems.append(finding.subject)
    if problems:
        raise InputError(f"mend the problems above: {', '.join(problems)}")
