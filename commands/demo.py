"""The whole way from demonstrations to a report, in one command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from commands.data import collect
from commands.evaluation import evaluate, report
from commands.learning import train
from commands.options import Episodes
from maniegs.base.console import say
from maniegs.base.options import Device, Overrides


def demo(
    overrides: Overrides = None,
    out: Annotated[Path, Option(help="Where everything goes.")] = Path("runs/demo"),
    demos: Annotated[int, Option(min=1, help="Demonstrations a task.")] = 10,
    episodes: Episodes = 10,
    device: Device = None,
) -> None:
    """Collect, train, evaluate and report on three tabletop tasks, in minutes."""
    from agents.config import load_config
    from envs.tabletop.tasks import BASIC_TASKS
    from maniegs.base.devices import choose_device

    load_config("demo", overrides or ())  # a mistyped setting should not wait for the recording
    choose_device(device)
    tasks = ",".join(BASIC_TASKS)
    collect(out=out / "data", tasks=tasks, episodes=demos)
    train(overrides, config="demo", data=out / "data", out=out / "train", device=device)
    evaluate(
        str(out / "train"),
        out=out / "eval",
        tasks=tasks,
        episodes=episodes,
        video=True,
        until_done=True,
        device=device,
    )
    report([out / "eval"], "html", page := out / "report.html")
    say(f"Open {page} to see each episode")
