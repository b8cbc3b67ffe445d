"""The exceptions: for mistakes that a user can mend, and for a simulator's faults."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A file, setting or argument is wrong. The command line prints it and exits with 2."""


class SimulatorError(RuntimeError):
    """The simulator crashed, hung or could not plan, through no fault of the policy."""

    retries = 0


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a mistyped name, with the likeliest correction and the valid choices."""
    choices = sorted(known)
    close = get_close_matches(name, choices, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return InputError(f"unknown {kind} '{name}'.{hint} Known: {', '.join(choices) or 'none'}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in an `OSError`: that of a full disk names none."""
    try:
        yield
    except OSError as fault:
        raise OSError(fault.errno, fault.strerror or str(fault), str(path)) from fault


@contextmanager
def reading(source: Path | str, what: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn `OSError` and a parser's own `faults` into an error that names the file."""
    explained: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        yield
    except InputError:
        raise
    except explained as fault:
        cause = f"{fault} is missing" if isinstance(fault, KeyError) else str(fault)
        cause = getattr(fault, "strerror", None) or cause or type(fault).__name__
        raise InputError(f"{source}: cannot read {what}: {cause.splitlines()[0]}") from fault
