"""The child process that holds CoppeliaSim, and its screen."""

import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from typing import Any

from envs.rlbench.installation import simulator_variables
from envs.simulator import SimulatorError
from maniegs.errors import InputError

# Leads the process group. Its input ends when we do, even by SIGKILL, and then so does the group.
_WARDEN = ["/bin/sh", "-c", "read _; kill -KILL 0"]
# Without a socket file, a killed server leaves nothing behind.
_XVFB = "Xvfb -screen 0 640x480x24 +extension GLX -noreset -nolisten tcp -nolisten unix -displayfd"
_LOG_TAIL = 2000  # bytes


class SimulatorProcess:
    """Calls the methods of a `Stage` in another process. After any fault, `kill` it."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the process)
        self._members = [subprocess.Popen(_WARDEN, stdin=subprocess.PIPE, process_group=0)]
        self.kill = weakref.finalize(self, _kill_group, self._members)

    def start(self) -> None:
        # Some tasks draw colours from a set, whose order follows the hashes of strings.
        variables = os.environ | simulator_variables() | {"PYTHONHASHSEED": "0"}
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        variables["DISPLAY"] = variables.get("DISPLAY") or self._start_screen()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            command = [sys.executable, "-P", "-m", "envs.rlbench.child", str(theirs.fileno())]
            self._child = self._spawn(command, theirs.fileno(), variables)
            ours.settimeout(self._timeout)
            self._channel = ours.makefile("rwb")

    def call(self, method: str, **arguments: Any) -> Any:
        try:
            pickle.dump((method, arguments), self._channel)
            self._channel.flush()
            kind, answer = pickle.load(self._channel)
        except TimeoutError:
            raise SimulatorError(f"the simulator hung for {self._timeout:g} s") from None
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise SimulatorError(f"the simulator crashed ({self._last_words()})") from None
        if kind != "done":
            raise (InputError if kind == "refused" else SimulatorError)(answer)
        return answer

    def _start_screen(self) -> str:
        """Xvfb picks a free display itself, and names it once it is ready."""
        reading, writing = os.pipe()
        with open(reading) as names:
            with open(writing, "w"):
                self._child = self._spawn([*_XVFB.split(), str(writing)], writing, dict(os.environ))
            number = names.readline() if select.select([names], [], [], self._timeout)[0] else ""
        if not number:
            self.kill()
            raise SimulatorError(f"Xvfb did not start ({self._last_words()})")
        return f":{number.strip()}"

    def _spawn(
        self, command: list[str], shared: int, variables: dict[str, str]
    ) -> subprocess.Popen[bytes]:
        member = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=variables,
            pass_fds=[shared],
            process_group=self._members[0].pid,
        )
        self._members.append(member)
        return member

    def _last_words(self) -> str:
        code = self._child.wait()
        self._log.seek(max(0, self._log.tell() - _LOG_TAIL))
        lines = filter(str.strip, self._log.read().decode(errors="replace").splitlines())
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return "; ".join([str(ending), *list(lines)[-3:]])


def _kill_group(members: list[subprocess.Popen[bytes]]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(members[0].pid, signal.SIGKILL)  # the simulator ignores SIGTERM
    for member in members:
        member.communicate()
