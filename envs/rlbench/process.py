"""The child process that holds CoppeliaSim, and its screen."""

import os
import pickle
import select
import socket
import sys
from typing import Any

from envs.rlbench.installation import simulator_variables
from envs.rlbench.process_group import ProcessGroup
from maniegs.base.errors import InputError, SimulatorError

# With no socket file, a killed server leaves nothing behind.
_XVFB = "Xvfb -screen 0 640x480x24 +extension GLX -noreset -nolisten tcp -nolisten unix -displayfd"


class SimulatorProcess(ProcessGroup):
    """Calls the methods of a `Stage` in another process. After any fault, `kill` it."""

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self._timeout = timeout

    def start(self) -> None:
        # Some tasks draw colours from a set, whose order follows the hashes of strings.
        variables = os.environ | simulator_variables() | {"PYTHONHASHSEED": "0"}
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        variables["DISPLAY"] = variables.get("DISPLAY") or self._start_screen()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.spawn(
                [sys.executable, "-P", "-m", "envs.rlbench.child"], theirs.fileno(), variables
            )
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
            raise SimulatorError(f"the simulator crashed ({self.exit_report()})") from None
        if kind != "done":
            raise (InputError if kind == "refused" else SimulatorError)(answer)
        return answer

    def _start_screen(self) -> str:
        """Xvfb picks a free display itself, and names it once it is ready."""
        reading, writing = os.pipe()
        with open(reading) as names:
            with open(writing, "w"):
                self.spawn(_XVFB.split(), writing, os.environ)
            number = names.readline() if select.select([names], [], [], self._timeout)[0] else ""
        if not number:
            raise SimulatorError(f"Xvfb did not start ({self.exit_report()})")
        return f":{number.strip()}"
