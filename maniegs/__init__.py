"""ManiEGS: equivariant Gaussian world models for language-conditioned manipulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maniegs.base.errors import InputError as InputError
    from maniegs.base.errors import SimulatorError as SimulatorError
    from maniegs.demos.writing import write_demo as write_demo
    from maniegs.equivariant.lift import lift as lift
    from maniegs.gaussians.ply import read_ply as read_ply
    from maniegs.gaussians.ply import write_ply as write_ply
    from maniegs.gaussians.record import Gaussians as Gaussians
    from maniegs.gaussians.rgbd import gaussians_from_rgbd as gaussians_from_rgbd
    from maniegs.geometry.camera import Camera as Camera
    from maniegs.rendering.render import render as render

__version__ = "0.1.0"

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
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'maniegs' has no attribute {name!r}")
    return getattr(import_module(f"maniegs.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
