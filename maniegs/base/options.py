"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Device = Annotated[str | None, Option(help="A torch device.  [default: a GPU if there is one]")]
Overrides = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings, such as train.steps=500.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace --out if it exists.")]
Seed = Annotated[int, Option(min=0, help="Chooses the random draws.")]
