"""Telling a fault of one scene, which fails its episode, from a simulator that cannot run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from maniegs.base.errors import InputError, SimulatorError
from maniegs.evaluation.guard import UnreachableError, one_line
from maniegs.evaluation.rollout import Env

_PROBE_SEEDS = (0, 1)


@contextmanager
def scene_faults(env: Env) -> Iterator[None]:
    """Turn whatever goes wrong into a `SimulatorError`, unless other scenes fail as well."""
    try:
        yield
    except (SimulatorError, UnreachableError):
        raise
    except Exception as fault:
        if any(_sets_up(env, seed) for seed in _PROBE_SEEDS):
            if isinstance(fault.__cause__, SimulatorError):
                raise fault.__cause__ from None
            raise SimulatorError(one_line(fault)) from fault
        if isinstance(fault, InputError):
            raise
        raise InputError(f"the simulator cannot run: {one_line(fault)}") from fault


def _sets_up(env: Env, seed: int) -> bool:
    with suppress(Exception):
        env.reset(seed=seed)
        return True
    return False
