"""python -m benchmarks.gpu [--gsplat] [key=value]..."""

import os
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks.gpu import checks
from benchmarks.gpu.stand_ins import write_demos, write_models
from maniegs.base.console import errors_as_messages
from maniegs.base.devices import choose_device


def main(
    overrides: Annotated[list[str] | None, typer.Argument(help="Settings for the presets.")] = None,
    presets: str = "gpu,paper",
    device: str = "cuda",
    gsplat: Annotated[bool, typer.Option(help="Check it too. Its build takes minutes.")] = False,
) -> None:
    """Each line is printed at once, and a part that fails does not stop the others."""
    chosen, start, missed = choose_device(device), time.monotonic(), False
    name = torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else chosen
    print(f"{name}, torch {torch.__version__}", flush=True)
    if not gsplat:
        sys.modules["gsplat"] = None  # which hides it
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MANIEGS_CACHE"] = folder
        write_demos(data := Path(folder, "data"))
        settings = [*write_models(Path(folder)), "scene.arm=[]", "scene.finger_low=null"]
        settings += ["scene.finger_high=null"]  # the made-up hand has no fingers
        parts = [
            *(checks.renderer(data, chosen, each) for each in ["torch", *["gsplat"] * gsplat]),
            checks.gradients(data, chosen, settings),
            checks.actions(data, chosen, settings),
            *(
                checks.costs(data, chosen, [*settings, *(overrides or [])], preset)
                for preset in presets.split(",")
            ),
        ]
        for part in parts:
            try:
                for what, value, most in part:
                    missed |= not (met := value <= most)
                    print(
                        f"{'ok' if met else 'MISSED':6} {what}: {value:.3g} ≤ {most:g}", flush=True
                    )
            except Exception:
                traceback.print_exc()
                missed = True
    print(f"{time.monotonic() - start:.0f} s")
    sys.exit(missed)


if __name__ == "__main__":
    with errors_as_messages():
        typer.run(main)
