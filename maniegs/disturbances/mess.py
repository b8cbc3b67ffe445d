"""All the disturbances of one episode, applied in the order in which the world applies them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.disturbances.clutter import Solid, with_solids
from maniegs.disturbances.colours import Cloth, light, relit
from maniegs.disturbances.sensor import enlarged, miscalibrated, with_stereo_noise
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points


@dataclass(frozen=True, eq=False)
class Mess:
    cloth: Cloth | None = None
    solids: Sequence[Solid] = ()
    dim: float = 0
    warmth: float = 0
    fade: float = 0
    size: tuple[int, int] | None = None  # height and width
    noise: float = 0
    shift: Sequence[float] = (0, 0, 0)  # of the camera's believed position, in metres
    turn_deg: Sequence[float] = (0, 0, 0)

    def applied(self, view: View, table: Array, pose: Array, rng: np.random.Generator) -> View:
        """`table` [H, W] marks the bare table, and `pose` is the camera's in the solids' frame."""
        if self.cloth is not None:
            points = transform_points(pose, unproject(view["depth"], view["intrinsics"])[table])
            view = view | {"rgb": np.array(view["rgb"])}
            view["rgb"][table] = 255 * self.cloth(points[:, :2])
        view = with_solids(view, self.solids, pose)
        if self.dim or self.warmth or self.fade:
            colours = relit(view["rgb"] / 255, light(self.dim, self.warmth), self.fade)
            view = view | {"rgb": np.round(255 * colours).astype(np.uint8)}
        if self.size is not None:
            view = enlarged(view, *self.size)
        if self.noise:
            view = with_stereo_noise(view, self.noise, rng)
        return miscalibrated(view, np.array(self.shift), np.array(self.turn_deg))
