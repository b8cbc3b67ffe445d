"""Training a policy, and measuring it on recordings."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from commands.data import collect
from commands.options import DATA_HELP, RUN_HELP
from maniegs.base.console import say
from maniegs.base.options import AsJson, Device, Overrides


def train(
    overrides: Overrides = None,
    config: Annotated[
        str | None,
        Option(
            help="tiny, demo, cpu, finetune, gpu, paper, metaworld, or a YAML file.  "
            "[default: cpu, or gpu on one]"
        ),
    ] = None,
    data: Annotated[Path | None, Option(help=f"{DATA_HELP}  [default: new tabletop demos]")] = None,
    val: Annotated[Path | None, Option(help="A second dataset, to validate on.")] = None,
    out: Annotated[Path | None, Option(help="The training folder.  [default: runs/CONFIG]")] = None,
    device: Device = None,
    init: Annotated[
        Path | None, Option(help="Add to the tasks of this run, and start from its weights.")
    ] = None,
    process_count: Annotated[
        int | None,
        Option("--processes", min=1, help="That share the work on a CPU.  [default: one a core]"),
    ] = None,
    only_world: Annotated[
        bool, Option("--only-world", help="Train the world model, and leave any policy as it is.")
    ] = False,
) -> None:
    """Learn one policy for all tasks in the data, then a world model. Run again, it resumes."""
    from agents.config import load_config
    from agents.learning import shares
    from agents.learning.train import train
    from agents.learning.world import train_world
    from maniegs.base.devices import choose_device
    from maniegs.base.errors import InputError
    from maniegs.training import processes
    from maniegs.training.launch import work_together

    chosen_device = choose_device(device)
    config = config or ("cpu" if chosen_device.type == "cpu" else "gpu")
    settings = load_config(config, overrides or ())
    out = out or Path("runs") / Path(config).stem
    if only_world and not settings.dynamics.steps:
        raise InputError("--only-world has nothing to do, since dynamics.steps is 0")
    with processes.joined(chosen_device) as own_device:
        alone = processes.count() == 1  # or torchrun has started the processes already
        count = shares.process_count(settings, own_device, process_count) if alone else 1
        if data is None and processes.is_first():
            collect(out=out / "data")
        processes.wait_for_all()
        work = partial(train, settings, data or out / "data", out, val, own_device, init=init)
        if not only_world:
            say(f"The checkpoint is {work_together(work, count)}")
        is_first = processes.is_first()
    if is_first and settings.dynamics.steps:
        world = train_world(settings, data or out / "data", out, alone=only_world)
        say(f"The world model is {world}")


def score(
    run: Annotated[Path, Argument(help=RUN_HELP)],
    data: Annotated[Path, Option(help=DATA_HELP)],
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Measure the policy and the world model on recorded episodes."""
    from agents.learning.score import score
    from agents.learning.score_table import score_table
    from maniegs.base.devices import choose_device

    figures = score(run, data, choose_device(device))
    print(json.dumps(figures, indent=2) if as_json else score_table(figures))


def imagine(
    run: Annotated[Path, Argument(help=RUN_HELP)],
    data: Annotated[Path, Option(help=DATA_HELP)],
    out: Annotated[Path, Option(help="The folder for the pictures and the splat files.")],
    task: Annotated[str | None, Option(help="The task.  [default: the first]")] = None,
    episode: Annotated[int, Option(min=0, help="Which of the task's episodes.")] = 0,
    step: Annotated[int | None, Option(min=0, help="One step of it.  [default: all]")] = None,
    device: Device = None,
    ahead: Annotated[int, Option(min=1, help="Roll so many actions out from each step.")] = 1,
) -> None:
    """Draw what the world model makes of a recorded episode, and write its splats."""
    from agents.imagine import imagine

    for picture in imagine(run, data, out, task, episode, step, device, ahead):
        say(f"Drew {picture}")
