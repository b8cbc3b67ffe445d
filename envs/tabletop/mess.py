"""The cloth, clutter, light and sensor of one tabletop episode."""

from collections.abc import Sequence

import numpy as np

from envs.tabletop.cameras import CAMERAS
from envs.tabletop.options import TabletopOptions
from envs.tabletop.simulation import Simulation
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS
from maniegs.disturbances.clutter import scattered_solids
from maniegs.disturbances.colours import checked_cloth
from maniegs.disturbances.mess import Mess
from maniegs.geometry.box import Box
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points

LARGE_IMAGE = (480, 640)

_WITHIN_REACH = Box([-0.15, -0.45, 0.7], [0.7, 0.45, 1.1])


def draw_mess(
    options: TabletopOptions,
    simulation: Simulation,
    plan: Sequence[Array],
    instruction: str,
    rng: np.random.Generator,
) -> Mess:
    """Clutter keeps clear of the objects and of the expert's `plan`, since it is only drawn."""
    solids = []
    if options.clutter:
        view, geoms = CAMERAS["front"].capture(simulation)
        table = geoms == simulation.model.geom("table").id
        points = transform_points(
            view["camera_to_world"], unproject(view["depth"], view["intrinsics"])
        )
        near = _WITHIN_REACH.holds(points.reshape(-1, 3)).reshape(table.shape)
        stops = np.array(plan)[:, :3]
        path = np.linspace(stops, np.roll(stops, 1, 0), 20).reshape(-1, 3)
        taken = np.concatenate([points[near & ~table], path])
        named = np.reshape(
            [COLOURS[word] for word in instruction.split() if word in COLOURS], (-1, 3)
        )
        solids = scattered_solids(options.clutter, points[near & table], taken, named, rng)
    return Mess(
        cloth=checked_cloth(options.cloth, rng) if options.cloth else None,
        solids=solids,
        dim=options.dim,
        warmth=options.warmth,
        fade=options.fade,
        size=LARGE_IMAGE if options.enlarge else None,
        noise=options.stereo_noise,
        shift=(0, 0, options.height_error),
        turn_deg=(-options.tilt_error, 0, 0),
    )
