"""What `doctor` finds about a simulator."""

from collections.abc import Iterator
from importlib.metadata import version

from envs.simulators import OPTIONS, find_simulator
from maniegs.base.diagnosis import Finding, attempt
from maniegs.base.errors import unknown_name


def findings(name: str) -> Iterator[Finding]:
    if name not in OPTIONS:
        raise unknown_name("environment", name, OPTIONS)
    if name == "rlbench":
        from envs.rlbench import doctor

        yield from doctor.findings()
    else:
        yield attempt(name, lambda: _in_mujoco(name))


def _in_mujoco(name: str) -> str:
    simulator = find_simulator(name)
    simulator.make(simulator.tasks[0], simulator.cameras).reset(seed=0)
    return f"runs on MuJoCo {version('mujoco')}"
