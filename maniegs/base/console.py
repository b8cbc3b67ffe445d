"""Progress and warnings, on standard error so that results can be piped."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from maniegs.base.errors import InputError

Item = TypeVar("Item")

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_SECONDS_BETWEEN_LOG_LINES = 30


def say(message: str) -> None:
    _console.print(message)


def warn(message: str) -> None:
    say(f"warning: {message}")


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Ends a command with one line and exit code 2, for what a user can mend."""
    try:
        yield
    except (InputError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            say(f"error: {error.filename}: {error.strerror}")
        else:
            say(f"error: {error}")
        raise SystemExit(2) from None


@contextmanager
def silenced(quiet: bool) -> Iterator[None]:
    _console.quiet = quiet
    try:
        yield
    finally:
        _console.quiet = False


def track(items: Sequence[Item], title: str, status: Callable[[], str] = str) -> Iterator[Item]:
    """Iterate with a bar and the time left; where there is no terminal, with a line at times."""
    columns = (
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    bar = Progress(*columns, console=_console, transient=True, redirect_stdout=False)
    task = bar.add_task(title, total=len(items), status="")
    started = logged = time.monotonic()
    if _console.is_terminal:
        bar.start()
    try:
        for done, item in enumerate(items, 1):
            yield item
            bar.update(task, advance=1, status=status())
            now = time.monotonic()
            if done == 1:  # it may have waited for a compiler, and tells nothing of the others
                started = logged = now
            if not _console.is_terminal and now - logged > _SECONDS_BETWEEN_LOG_LINES:
                left = timedelta(seconds=round((now - started) / (done - 1) * (len(items) - done)))
                say(f"{title} {done}/{len(items)}, {left} left {status()}".rstrip())
                logged = now
    finally:
        if _console.is_terminal:
            bar.stop()
