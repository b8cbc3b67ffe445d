"""Recording and inspecting demonstrations."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from commands.options import (
    DATA_HELP,
    DEMOS,
    Env,
    Episodes,
    Seed,
    Split,
    Tasks,
    Workers,
    with_simulator_options,
)
from maniegs.base.console import say
from maniegs.base.options import AsJson, Overrides


@with_simulator_options("collect")
def collect(
    out: Annotated[Path, Option(help="The folder for the episode files.")],
    env: Env = "tabletop",
    tasks: Tasks = None,
    episodes: Episodes = DEMOS,
    seed: Seed = 0,
    split: Split = "train",
    cameras: Annotated[
        str | None, Option(help="Comma-separated.  [default: the usual ones]")
    ] = None,
    workers: Workers = 1,
    play: Annotated[
        bool, Option("--play", help="Disturbed and random actions, for the world model alone.")
    ] = False,
    cycle_variations: Annotated[
        bool, Option("--cycle-variations", help="Take each task's variations in turn.")
    ] = False,
    **options: Any,
) -> None:
    """Record the expert. Run again, it resumes."""
    from envs.collect import collect
    from envs.simulators import find_simulator
    from envs.variations import missing_variations

    simulator = find_simulator(env, **options)
    chosen = simulator.choose_tasks(tasks)
    shown = simulator.choose_cameras(cameras)
    collect(
        simulator,
        chosen,
        episodes,
        out,
        seed=seed,
        split=split,
        cameras=shown,
        workers=workers,
        play=play,
        cycle_variations=cycle_variations,
    )
    if not play and (gaps := list(missing_variations(simulator, chosen, out))):
        cure = "More --episodes" if cycle_variations else "--cycle-variations and enough --episodes"
        say("\n".join([*gaps, f"{cure} would cover them all"]))
    say(f"{out} holds {', '.join(chosen)}. Episodes a task: {episodes}")


def inspect(
    data: Annotated[Path, Argument(help=DATA_HELP)],
    overrides: Overrides = None,
    config: Annotated[
        str | None,
        Option(help="A preset or YAML file: check against it, and draw what it will see."),
    ] = None,
    as_json: AsJson = False,
    plot: Annotated[Path | None, Option(help="Draw each task's first episode here.")] = None,
) -> None:
    """Count and check a dataset's episodes."""
    from agents.config import load_config
    from maniegs.data.dataset import read_dataset
    from maniegs.demos.summary import summarise_dataset, summary_table

    scene = load_config(config or "cpu", overrides or ()).scene if config or overrides else None
    episodes = read_dataset(data, quiet=True)
    summary = summarise_dataset(episodes, scene)
    if plot is not None:
        from maniegs.demos.pictures import plot_dataset

        for path in plot_dataset(episodes, plot, scene):
            say(f"Drew {path}")
    print(json.dumps(summary, indent=2) if as_json else summary_table(summary))
