"""Turning other programs' recordings into episode files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from maniegs.base.console import say
from maniegs.base.errors import InputError
from maniegs.base.files import write_text

_DRAFT = Path("rig.yaml")


def import_(
    source: Annotated[
        Path,
        Argument(help="A LeRobot dataset, a robomimic file, ROS bags, or images with a CSV file."),
    ],
    rig: Annotated[
        Path | None, Option(help=f"Says which column is which.  [default: write a draft, {_DRAFT}]")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for the episode files.")] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace episodes that have changed. Their files are kept."),
    ] = False,
) -> None:
    """Turn recordings of your own robot into episodes. Run again, it resumes."""
    from maniegs.demos.importing.converting import import_dataset

    if rig is None:
        _write_draft(source)
        if out is not None:
            raise InputError(f"nothing was imported into {out}, as that needs --rig")
        return
    if out is None:
        raise InputError("--rig needs --out, the folder for the episode files")
    episodes = import_dataset(source, rig, out, overwrite)
    counts, folder = [len(each.keyframes) for each in episodes], Path(episodes[0].source).parent
    say(
        f"{folder} holds {source}. Episodes: {len(counts)}. Keyframes in each: {min(counts)} to "
        f"{max(counts)}. Look at them with: maniegs inspect {out} --plot pictures"
    )


def _write_draft(source: Path) -> None:
    from maniegs.demos.importing.converting import first_recording
    from maniegs.demos.importing.draft import draft_rig

    text, unknown = draft_rig(first_recording(source))
    if _DRAFT.exists() and _DRAFT.read_bytes() != text.encode():
        raise InputError(f"{_DRAFT}: exists already; use it with --rig, or move it for a new draft")
    write_text(_DRAFT, text)
    say(f"Wrote a draft, {_DRAFT}. The recordings do not tell:")
    for line in unknown:
        say(f"  {line}")
    say(f"Fill these in, and run: maniegs import {source} --rig {_DRAFT} --out DATA")
