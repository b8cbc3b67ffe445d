"""The simulators that `collect` and `eval` can name."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from envs.options import Options
from envs.rlbench.options import RLBenchOptions
from envs.tabletop.options import TabletopOptions
from maniegs.base.errors import InputError, unknown_name

if TYPE_CHECKING:  # it imports torch, which `--help` should not wait for
    from envs.simulator import Simulator

OPTIONS = {"tabletop": TabletopOptions, "rlbench": RLBenchOptions, "metaworld": Options}


def find_simulator(name: str, **options: Any) -> "Simulator":
    """Each of `options` belongs to one simulator. Those that are None keep their default."""
    if name not in OPTIONS:
        raise unknown_name("environment", name, OPTIONS)
    given = {key: value for key, value in options.items() if value is not None}
    for owner in OPTIONS.keys() - {name}:
        for key in given.keys() & {each.name for each in fields(OPTIONS[owner])}:
            raise InputError(f"--{key.replace('_', '-')} applies only to --env {owner}")
    if name == "rlbench":
        from envs.rlbench.simulator import RLBench

        return RLBench(**given)
    if name == "metaworld":
        from envs.metaworld.simulator import MetaWorld

        return MetaWorld()
    from envs.tabletop.simulator import Tabletop

    return Tabletop(**given)
