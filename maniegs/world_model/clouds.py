"""Predictions with the hand put back in, as a camera would see them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import Part
from maniegs.scene.scene import Scene
from maniegs.world_model.model import WorldModel


def imagined_clouds(
    world: WorldModel, observation: Observation, plans: Sequence[Sequence[Array]]
) -> list[Cloud]:
    """The frame's Gaussians in the base's frame, and then as each plan of actions leaves them."""
    scene = Scene(observation, world.perception)
    frame, start = scene.frame, world.with_grasp(world.state_of(scene))
    hand = frame.cloud[frame.cloud.parts == Part.HAND]
    objects = Cloud(
        start.objects, torch.full((len(start.objects),), Part.OBJECT, dtype=torch.uint8)
    )
    clouds = []
    for plan in ([], *plans):
        state = start
        for action in plan:
            state = world.after(state, state.command(action))
        motion = state.hand.pose @ np.linalg.inv(start.hand.pose)
        moved = hand.gaussians.transformed(motion[:3, :3], motion[:3, 3])
        parts = [replace(objects, gaussians=state.objects), replace(hand, gaussians=moved)]
        clouds.append(Cloud.concatenate(parts))
    return clouds
