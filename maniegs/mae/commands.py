"""The `mae` commands. Each imports what it needs, so that it starts quickly."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from maniegs.base.console import say
from maniegs.base.options import AsJson, Device, Overrides, Overwrite, Seed

app = typer.Typer(
    help="Recognise objects and their parts from splats, in any pose.", no_args_is_help=True
)

Data = Annotated[
    Path, Option(help="ModelNet's, ShapeSplat's or ShapeNetPart's folder, or an .npz.")
]
Out = Annotated[Path, Option(help="The training folder.")]
Config = Annotated[str, Option(help="tiny, cpu, paper, paper-plain, or a YAML file.")]
Lists = Annotated[
    str | None, Option(help="ModelNet's lists: modelnet10, or the path of modelnet10_train.txt.")
]
Pretrained = Annotated[Path | None, Option(help="Start from this run's backbone.")]
Retrain = Annotated[
    bool, Option("--retrain", help="Train an equivariant model on moved objects as well.")
]


@app.command()
def pretrain(
    data: Data,
    out: Out,
    overrides: Overrides = None,
    config: Config = "cpu",
    lists: Lists = None,
    device: Device = None,
) -> None:
    """Learn to rebuild masked groups of splats. Run again, it resumes."""
    from maniegs.base.devices import choose_device
    from maniegs.mae.config import load_config
    from maniegs.mae.data.collections import read_collection
    from maniegs.mae.train import pretrain

    settings = load_config(config, overrides or ())
    shapes = read_collection(data, lists=lists)
    say(f"Drew {pretrain(settings, shapes, out, choose_device(device))}")


@app.command("classify", help="Learn each object's class, and score it. Run again, it resumes.")
@app.command("segment", help="Learn each point's part, and score it. Run again, it resumes.")
def fine_tune(
    context: typer.Context,
    data: Data,
    out: Out,
    overrides: Overrides = None,
    config: Config = "cpu",
    pretrained: Pretrained = None,
    splats: Annotated[Path | None, Option(help="ShapeSplat's folder, for ShapeNetPart.")] = None,
    lists: Lists = None,
    retrain: Retrain = False,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    from maniegs.base.devices import choose_device
    from maniegs.mae.config import load_config
    from maniegs.mae.data.collections import read_collection
    from maniegs.mae.scores import scores_table
    from maniegs.mae.train import fine_tune

    task, settings = str(context.info_name), load_config(config, overrides or ())
    shapes = read_collection(data, splats, lists)
    scores = fine_tune(task, settings, shapes, out, pretrained, retrain, choose_device(device))
    print(json.dumps(scores, indent=2) if as_json else scores_table(scores))


@app.command()
def label(
    run: Annotated[Path, Argument(help="What classify or segment trained.")],
    file: Annotated[Path, Argument(help="Splats, or a point cloud.")],
    out: Annotated[Path | None, Option(help="Write the splats, coloured by part.")] = None,
    category: Annotated[str | None, Option(help="Whose parts.  [default: the likeliest]")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Name a file's class, or its parts."""
    from maniegs.base.devices import choose_device
    from maniegs.base.files import make_way
    from maniegs.mae.labelling import label

    if out is not None:
        make_way(out, overwrite)
    answer = label(run, file, category, out, choose_device(device))
    lines = [f"{answer['class']} ({100 * answer['probabilities'][answer['class']]:.0f} %)"]
    lines += [
        f"part {part}: {n:,} splats" for part, n in sorted(Counter(answer.get("parts", [])).items())
    ]
    print(json.dumps(answer) if as_json else "\n".join(lines))


@app.command()
def generate(
    kind: Annotated[str, Argument(help="degree2 or degree3, to classify; parts, to segment.")],
    out: Annotated[Path, Option(help="A new folder.")],
    objects: Annotated[int, Option(min=1, help="Training objects of each class.")] = 100,
    seed: Seed = 0,
) -> None:
    """Make objects that differ only in view-dependent colour, or only in shape."""
    from maniegs.mae.data.generated import generate

    generate(kind, out, objects, seed)
    say(f"Wrote {out}")
