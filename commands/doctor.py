"""Checking the installation."""

from itertools import chain

from commands.options import Env


def doctor(env: Env = "tabletop") -> None:
    """Say what is installed, what is wrong, and how to mend it."""
    import agents.doctor
    import envs.doctor
    from maniegs.base.diagnosis import report_findings

    report_findings(chain(envs.doctor.findings(env), agents.doctor.findings()))
