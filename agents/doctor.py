"""What `doctor` finds about the parts that every policy needs."""

import platform
import shutil
from collections.abc import Iterator
from typing import Any

import maniegs
from maniegs.base.diagnosis import Finding, attempt


def findings() -> Iterator[Finding]:
    yield Finding("ok", "ManiEGS", f"{maniegs.__version__} on Python {platform.python_version()}")
    yield attempt("torch", _torch)
    yield attempt("renderer", _renderer)
    yield from _gpu()
    yield attempt("text model", _text_model)


def _torch() -> str:
    import torch

    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    return f"{torch.__version__}, {torch.get_num_threads()} threads, {gpu}"


def _renderer() -> str:
    if not maniegs.render(*_one_pixel(), "cpu").alpha.all():
        raise RuntimeError("it draws nothing. Install numba again")
    return "compiles and draws"


def _gpu() -> Iterator[Finding]:
    import torch

    if torch.cuda.is_available():
        yield attempt("GPU", _gpu_renderer)
    elif shutil.which("nvidia-smi"):
        built = f"for CUDA {torch.version.cuda}" if torch.version.cuda else "without CUDA"
        text = f"torch, built {built}, finds none with this NVIDIA driver. See docs/commands.md"
        yield Finding("note", "GPU", text)


def _gpu_renderer() -> str:
    from maniegs.base.devices import choose_device
    from maniegs.rendering import gsplat_backend

    device = choose_device()
    pixel, camera = (part.to(device) for part in _one_pixel())
    pixel.opacities.requires_grad_()
    maniegs.render(pixel, camera).alpha.sum().backward()
    if not pixel.opacities.grad.all():
        raise RuntimeError("the renderer gives no gradients there. Use --device cpu")
    obstacle = gsplat_backend.obstacle(pixel.means)
    return f"draws with torch, as gsplat {obstacle}" if obstacle else "draws with gsplat"


def _one_pixel() -> tuple[Any, Any]:
    import numpy as np

    camera = maniegs.Camera(np.eye(3), np.eye(4), 1, 1)
    black, depth = np.zeros((1, 1, 3), np.uint8), np.ones((1, 1))
    return maniegs.gaussians_from_rgbd(black, depth, camera), camera


def _text_model() -> str:
    from agents.config import load_config
    from agents.language.encoder import TextEncoder

    TextEncoder(text := load_config("cpu").text)(["a test"])
    return text.model
