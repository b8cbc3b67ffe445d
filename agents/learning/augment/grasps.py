"""What the fingers report when a grasp goes otherwise than in the demos."""

from dataclasses import replace

import numpy as np
import torch

from agents.learning.transitions import Transition
from agents.network.heads.prediction import Action
from maniegs.geometry.rigid import Pose

_WIDTHS = (0.7, 1.45)  # a cube taken by its corners is √2 times as wide


def missed(grasp: Transition, rng: np.random.Generator) -> Transition:
    """The grasp closed on nothing, and may have been lifted since: go back, open, and try again."""
    before, at = grasp.now.frame.gripper, grasp.action.pose
    lifted = max(0.0, rng.uniform(-2, 2))
    gripper = Pose(at.rotation, at.position.lerp(before.position, lifted))
    frame = replace(grasp.now.frame, gripper=gripper, grip=torch.zeros(2))
    retry = Action(before, torch.ones(2))
    return replace(grasp.seen_as(frame), step=grasp.step + 1, action=retry)


def with_other_width(sample: Transition, rng: np.random.Generator) -> Transition:
    """A closed gripper may hold its object askew. Demos may half close one that an action shuts."""
    opened, width = sample.now.frame.grip.tolist()
    if opened:
        return sample
    width *= rng.uniform(*_WIDTHS) if sample.holding else max(0.0, rng.uniform(-1, 1.5))
    return sample.seen_as(replace(sample.now.frame, grip=torch.tensor([opened, width])))
