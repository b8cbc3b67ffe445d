"""Processes that end together, and never outlive this one."""

import os
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from threading import Lock

# Leads the group. Its input ends when we do, even by SIGKILL, and then so does the group.
_WATCHDOG = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -KILL 0"]
_LOG_BYTES, _LOG_LINES = 2000, 3


class ProcessGroup:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the group)
        self._members = [subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, process_group=0)]
        self._finalizer = weakref.finalize(self, _kill, self._members)
        self._lock = Lock()  # one thread may kill the group while another is adding to it

    def spawn(self, command: list[str], descriptor: int, variables: Mapping[str, str]) -> None:
        """Start `command`, with `descriptor` left open for it and named as its last argument."""
        with self._lock:
            if not self._finalizer.alive:
                raise ProcessLookupError("the process group has been killed")
            member = subprocess.Popen(
                [*command, str(descriptor)],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=variables,
                pass_fds=[descriptor],
                process_group=self._members[0].pid,
            )
            self._members.append(member)

    def kill(self) -> None:
        with self._lock:
            self._finalizer()

    def exit_report(self) -> str:
        """Kill the group, and say how its newest member ended and what was printed last."""
        self.kill()
        code = self._members[-1].returncode
        self._log.seek(max(0, self._log.tell() - _LOG_BYTES))
        lines = list(filter(str.strip, self._log.read().decode(errors="replace").splitlines()))
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return "; ".join([str(ending), *lines[-_LOG_LINES:]])


def _kill(members: list[subprocess.Popen[bytes]]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(members[0].pid, signal.SIGKILL)  # the simulator ignores SIGTERM
    for member in members:
        member.communicate()
