"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from envs.simulators import OPTIONS

DATA_HELP = "A folder of episode files, or an RLBench dataset."
RUN_HELP = "A training folder, or one checkpoint in it."
DEMOS = 20

Env = Annotated[str, Option(help="The simulator: tabletop, rlbench or metaworld.")]
Tasks = Annotated[str | None, Option(help="Comma-separated names.  [default: all]")]
Episodes = Annotated[int, Option(min=1, help="Episodes a task.")]
Seed = Annotated[int, Option(min=0, help="Chooses the scenes within the split.")]
Split = Annotated[str, Option(help="train, val or test. No two splits share a scene.")]
Workers = Annotated[int, Option(min=1, help="Simulators that run side by side.")]
ApiKey = Annotated[
    str | None, Option(envvar="MANIEGS_API_KEY", help="The key that the server demands.")
]

Command = Callable[..., None]


def with_simulator_options(name: str) -> Callable[[Command], Command]:
    """Offer the `**options` of the command `name` as flags. One that is not given is None."""
    flags = []
    for simulator, record in OPTIONS.items():
        for each in fields(record):
            if each.metadata["only"] in (None, name):
                shown = "" if each.default in (0, (0, 0, 0)) else f"  [default: {each.default:g}]"
                meaning = f"For {simulator}: {each.metadata['meaning']}.{shown}"
                kind: Any = each.type
                option = Option("--" + each.name.replace("_", "-"), help=meaning)
                flag = Parameter(each.name, Parameter.KEYWORD_ONLY, default=None)
                flags.append(flag.replace(annotation=Annotated[kind | None, option]))

    def decorate(command: Any) -> Command:
        *own, _ = signature(command).parameters.values()
        command.__signature__ = signature(command).replace(parameters=[*own, *flags])
        return command

    return decorate
