"""What a prediction still knows of the things that the robot has come to hide."""

import numpy as np
import torch

from maniegs.gaussians.record import Gaussians
from maniegs.world_model.sight import Sight
from maniegs.world_model.state import State

_SEEN_AGAIN = 0.008  # metres


def hidden_by_robot(expected: State, sight: Sight) -> Gaussians:
    """In the base's frame."""
    unseen = np.isinf(sight.nearest(expected.points, expected.tints, _SEEN_AGAIN)[0])
    return expected.objects[torch.from_numpy(unseen & sight.behind_robot(expected.points))]
