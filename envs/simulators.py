"""The simulators that `collect` and `eval` can name."""

from typing import Any

from envs.simulator import Simulator
from maniegs.errors import InputError, unknown_name

NAMES = ("tabletop", "rlbench")


def find_simulator(name: str, **options: Any) -> Simulator:
    """`options` are RLBench's. Those that are None keep their default."""
    if name not in NAMES:
        raise unknown_name("environment", name, NAMES)
    given = {key: value for key, value in options.items() if value is not None}
    if name == "rlbench":
        from envs.rlbench.simulator import RLBench

        return RLBench(**given)
    for key in given:
        raise InputError(f"--{key.replace('_', '-')} applies only to --env rlbench")
    from envs.tabletop.simulator import Tabletop

    return Tabletop()
