"""The `splat` commands. Each imports what it needs, so that it starts quickly."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from maniegs.base.console import say
from maniegs.base.files import make_way
from maniegs.base.options import Device, Overwrite, Seed

app = typer.Typer(help="Move, view and fit splat files.", no_args_is_help=True)

File = Annotated[Path, Argument(help="A PLY file of splats.")]
Out = Annotated[Path, Option(help="The PLY file to write.")]
Triple = tuple[float, float, float]


@app.command()
def transform(
    file: File,
    out: Out,
    scale: Annotated[float, Option(help="First, about the origin.")] = 1,
    rotate: Annotated[
        Triple, Option(metavar="X Y Z", help="Then degrees about the fixed axes, in this order.")
    ] = (0, 0, 0),
    translate: Annotated[Triple, Option(metavar="X Y Z", help="Last.")] = (0, 0, 0),
    inverse: Annotated[bool, Option("--inverse", help="Undo that motion instead.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Scale, turn and move a file. Colours turn with it, and other properties are kept."""
    from maniegs.splats.transform import transform_file

    make_way(out, overwrite)
    transform_file(file, out, rotate, scale, translate, inverse)
    say(f"Wrote {out}")


@app.command()
def render(
    file: File,
    out: Annotated[Path, Option(help="A picture, or a .gif for a turntable.")],
    size: Annotated[int, Option(min=1, max=4096, help="Pixels a side.")] = 512,
    up: Annotated[str, Option(help="x, y, z, -x, -y, -z or auto.")] = "auto",
    azimuth: Annotated[float, Option(min=-360, max=360, help="Degrees.")] = 35,
    elevation: Annotated[float, Option(min=-90, max=90, help="Degrees.")] = 25,
    frames: Annotated[int, Option(min=1, max=720, help="Of a turntable.")] = 36,
    overwrite: Overwrite = False,
) -> None:
    """Draw a file from a camera that frames it."""
    from maniegs.splats.viewing import render_file

    make_way(out, overwrite)
    render_file(file, out, up, size, frames, azimuth, elevation)
    say(f"Drew {out}")


@app.command()
def fit(
    cameras: Annotated[Path, Argument(help="A transforms.json, or its folder.")],
    out: Out,
    splats: Annotated[int, Option(min=8, max=20_000_000, help="How many.")] = 6000,
    steps: Annotated[int, Option(min=1)] = 2000,
    sh_degree: Annotated[int, Option(min=0, max=3)] = 1,
    size: Annotated[int, Option(min=8, max=4096, help="Larger images shrink to this.")] = 400,
    test_every: Annotated[int, Option(min=0, help="Hold out every n-th image; 0 for none.")] = 8,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    device: Device = None,
) -> None:
    """Optimise Gaussians from posed images."""
    from maniegs.base.devices import choose_device
    from maniegs.splats.fitting import fit_file

    make_way(out, overwrite)
    scores = fit_file(
        cameras, out, splats, steps, sh_degree, size, test_every, seed, choose_device(device)
    )
    for name, decibels in scores.items():
        print(f"{name} views: {decibels:.1f} dB")


@app.command("from-points")
def from_points(
    file: Annotated[Path, Argument(help="A point cloud: .ply, .npy, or text with rows of x y z.")],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Give each point a Gaussian, shaped like its neighbourhood."""
    from maniegs.gaussians.ply import write_ply
    from maniegs.gaussians.points import read_splats_or_points

    make_way(out, overwrite)
    splats = read_splats_or_points(file)
    write_ply(out, splats[splats.usable()])
    say(f"Wrote {out}")
