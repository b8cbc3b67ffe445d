"""All that an observation says for and against itself."""

from typing import NamedTuple

import numpy as np

from maniegs.data.observation import Observation
from maniegs.geometry.box import Box
from maniegs.geometry.depth import has_reading
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.checks.conflict import Conflict
from maniegs.perception.checks.robot import joints_conflict, robot_verdicts
from maniegs.perception.checks.sight import Sight
from maniegs.perception.checks.table import table_verdicts
from maniegs.perception.config import SceneConfig

_ANY_HAND = Box([-0.03, -0.03, -0.16], [0.03, 0.03, -0.04])
_FEWEST_PIXELS = 12


class Subject(NamedTuple):
    part: str
    camera: str | None = None


Evidence = dict[Subject, Conflict | None]  # as in `Verdicts`


def gather_evidence(observation: Observation, config: SceneConfig | None) -> Evidence:
    """With no `config`, only what holds for any arm at any table."""
    gripper, joints = gripper_in_base(observation), observation.get("joint_positions")
    hand, links = config.gripper.hand if config else _ANY_HAND, np.zeros((0, 4, 4))
    if config and joints is not None and len(joints):
        links = config.robot_arm.frames(np.asarray(joints))[1:]

    found: Evidence = {}
    if len(links):
        found[Subject("joints")] = joints_conflict(np.linalg.inv(links[-1]) @ gripper, hand)
    ends = transform_points(gripper, np.array([[0, 0, 0], np.mean(hand, 0)]))
    for name, view in observation["cameras"].items():
        if has_reading(view["depth"]).sum() >= _FEWEST_PIXELS:
            sight = Sight.of(view, observation, config)
            seen = table_verdicts(sight, ends, config) | robot_verdicts(sight, gripper, hand, links)
            found |= {Subject(part, name): verdict for part, verdict in seen.items()}
    return found
