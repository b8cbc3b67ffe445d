"""Turning other programs' recordings into episode files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from maniegs.base.console import say
from maniegs.base.errors import InputError
from maniegs.base.files import write_text

_DRAFT, _ROBOT = Path("rig.yaml"), "robot.yaml"


def import_(
    source: Annotated[
        Path,
        Argument(help="A LeRobot dataset, a robomimic file, ROS bags, or images with a CSV file."),
    ],
    rig: Annotated[
        Path | None, Option(help=f"Says which column is which.  [default: write a draft, {_DRAFT}]")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for the episode files.")] = None,
    urdf: Annotated[
        Path | None, Option(help="The robot's URDF, from which the draft takes what it can.")
    ] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace episodes that have changed. Their files are kept."),
    ] = False,
) -> None:
    """Turn recordings of your own robot into episodes. Run again, it resumes."""
    from maniegs.demos.importing.converting import import_dataset
    from maniegs.demos.importing.state import Setup
    from maniegs.demos.robot_draft import draft_robot

    if rig is None:
        _write_draft(source, urdf)
        if out is not None:
            raise InputError(f"nothing was imported into {out}, as that needs --rig")
        return
    if urdf is not None:
        raise InputError("--urdf is for a draft; in a rig, name the file under the key urdf")
    if out is None:
        raise InputError("--rig needs --out, the folder for the episode files")
    episodes = import_dataset(source, rig, out, overwrite)
    counts, folder = [len(each.keyframes) for each in episodes], Path(episodes[0].source).parent
    if not (config := out / _ROBOT).exists():
        write_text(config, draft_robot(episodes, Setup.of(rig)))
        say(f"Drafted the robot's settings, {config}")
    say(
        f"{folder} holds {source}. Episodes: {len(counts)}. Keyframes in each: {min(counts)} to "
        f"{max(counts)}. Look at them with: maniegs inspect {out} --config {config} --plot pictures"
    )


def _write_draft(source: Path, urdf: Path | None) -> None:
    from maniegs.demos.importing.converting import first_recording
    from maniegs.demos.importing.draft import draft_rig

    text, unknown = draft_rig(first_recording(source), urdf)
    if _DRAFT.exists() and _DRAFT.read_bytes() != text.encode():
        raise InputError(f"{_DRAFT}: exists already; use it with --rig, or move it for a new draft")
    write_text(_DRAFT, text)
    say(f"Wrote a draft, {_DRAFT}. The recordings do not tell:")
    for line in unknown:
        say(f"  {line}")
    first = f"maniegs calibrate {source} --rig {_DRAFT}, then " * ("calibrate" in text)
    say(f"Fill these in, and run: {first}maniegs import {source} --rig {_DRAFT} --out DATA")
