"""What `doctor` finds about the parts that every policy needs."""

import platform
from collections.abc import Iterator

import maniegs
from maniegs.base.diagnosis import Finding, attempt


def findings() -> Iterator[Finding]:
    yield Finding("ok", "ManiEGS", f"{maniegs.__version__} on Python {platform.python_version()}")
    yield attempt("torch", _torch)
    yield attempt("renderer", _renderer)
    yield attempt("text model", _text_model)


def _torch() -> str:
    import torch

    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    return f"{torch.__version__}, {torch.get_num_threads()} threads, {gpu}"


def _renderer() -> str:
    import numpy as np

    camera = maniegs.Camera(np.eye(3), np.eye(4), 1, 1)
    pixel = maniegs.gaussians_from_rgbd(np.zeros((1, 1, 3), np.uint8), np.ones((1, 1)), camera)
    if not maniegs.render(pixel, camera, "cpu").alpha.all():
        raise RuntimeError("it draws nothing. Install numba again")
    return "compiles and draws"


def _text_model() -> str:
    from agents.config import load_config
    from agents.network.language import TextEncoder

    TextEncoder(text := load_config("cpu").text)
    return text.model
