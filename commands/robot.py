"""A real robot: calibrating its cameras, and running a policy on it."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from commands.options import RUN_HELP, ApiKey
from maniegs.base.console import say
from maniegs.base.errors import InputError
from maniegs.base.options import Device

Rig = Annotated[Path, Option(help="The rig that imports the robot's recordings.")]


def calibrate(
    source: Annotated[Path, Argument(help="Recordings in which the arm moves, as for import.")],
    rig: Rig,
    cameras: Annotated[str, Option(help="Comma-separated.  [default: all]")] = "",
    plot: Annotated[Path, Option(help="The folder for the pictures.")] = Path("calibration"),
) -> None:
    """Find the cameras' poses from the robot in the recordings, and write them into the rig."""
    from maniegs.calibration.calibrating import calibrate

    calibrate(source, rig, plot, [name.strip() for name in cameras.split(",") if name.strip()])


def run(
    policy: Annotated[str, Argument(help=f"{RUN_HELP} Or: ws://HOST:PORT or replay:EPISODE.")],
    robot: Annotated[str, Option(help="module:name, with get_observation and send_action.")],
    rig: Rig,
    sentence: Annotated[str, Argument(help="The request. A replay needs none.")] = "",
    out: Annotated[
        Path | None, Option(help="Keeps the runs.  [default: runs/robot/POLICY]")
    ] = None,
    confirm: Annotated[bool, Option("--confirm", help="Show each motion, and wait.")] = False,
    speed: Annotated[float, Option(min=0.01, max=1, help="Metres a second, at most.")] = 0.25,
    max_steps: Annotated[int, Option(min=1, help="Actions, at most.")] = 40,
    api_key: ApiKey = None,
    device: Device = None,
) -> None:
    """Carry a request out on a robot. It exits with 0 if the policy ends it as done, else 1."""
    from commands.policies import load_policy
    from maniegs.base.files import claimed
    from maniegs.control.driver import Driver
    from maniegs.control.journal import Journal
    from maniegs.control.replay import replayed_policy
    from maniegs.control.running import Care, carry_out
    from maniegs.demos.importing.state import Setup

    setup, (kind, _, episode) = Setup.of(rig), policy.partition(":")
    if not (sentence := sentence.strip() or "replay" * (kind == "replay")):
        raise InputError('give the request as a sentence, such as "open the drawer"')
    loaded = (
        replayed_policy(Path(episode)) if kind == "replay" else load_policy(policy, device, api_key)
    )
    if loaded.envelope is None:
        raise InputError(f"{policy}: tells no workspace to keep to, so it is not run on a robot")
    if lacks := set(loaded.cameras) - {camera.name for camera in setup.rig.cameras}:
        raise InputError(f"{rig}: has no camera '{min(lacks)}', which the policy needs")
    if loaded.warm_up:
        loaded.warm_up()
    out = (
        out
        or Path("runs/robot") / (loaded.checkpoint_sha256 or loaded.source_sha256 or "served")[:12]
    )
    with claimed(out), loaded.borrow_actor() as actor:
        driver = Driver.imported(robot, setup)
        journal = Journal(out, loaded, sentence)
        care = Care(
            speed,
            max_steps,
            (lambda text: _asked(f"{text}\nGo?", True) is True) if confirm else None,
        )
        stop = carry_out(sentence, actor, loaded.envelope, driver, journal, care)
        say(f"{'Finished' if stop.end == 'done' else 'Stopped'}: {stop.cause.rstrip('.')}.")
        journal.close(stop, driver)
        asks = stop.end == "done" and sys.stdin.isatty()
        journal.judge(stop, _asked("Did it succeed?", None) if asks else None)
    say(f"The run is kept in {journal.place}")
    raise SystemExit(int(stop.end != "done"))


def _asked(question: str, default: bool | None) -> bool | None:
    """None for no answer."""
    say(f"{question} [{'Y' if default else 'y'}/n]")
    try:
        answer = input().strip().lower()
    except (EOFError, KeyboardInterrupt):
        return None
    return answer in ("y", "yes") if answer else default
