"""ManiEGS: equivariant Gaussian world models for language-conditioned manipulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maniegs.base.errors import InputError, SimulatorError
    from maniegs.demos.writing import write_demo
    from maniegs.equivariant.lift import lift
    from maniegs.gaussians.ply import read_ply, write_ply
    from maniegs.gaussians.record import Gaussians
    from maniegs.gaussians.rgbd import gaussians_from_rgbd
    from maniegs.geometry.camera import Camera
    from maniegs.rendering.render import render

__version__ = "0.1.0"
__all__ = [
    "Camera",
    "Gaussians",
    "InputError",
    "SimulatorError",
    "gaussians_from_rgbd",
    "lift",
    "read_ply",
    "render",
    "write_demo",
    "write_ply",
]

# Imported on first use, so that the command line starts without torch.
_MODULES = {
    "Camera": "geometry.camera",
    "Gaussians": "gaussians.record",
    "InputError": "base.errors",
    "SimulatorError": "base.errors",
    "gaussians_from_rgbd": "gaussians.rgbd",
    "lift": "equivariant.lift",
    "read_ply": "gaussians.ply",
    "render": "rendering.render",
    "write_demo": "demos.writing",
    "write_ply": "gaussians.ply",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'maniegs' has no attribute {name!r}")
    return getattr(import_module(f"maniegs.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
