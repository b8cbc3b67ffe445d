"""All that an observation says for and against itself."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from maniegs.data.observation import Observation
from maniegs.geometry.box import Box
from maniegs.geometry.depth import has_reading
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.calibration import CalibratedView, calibrated
from maniegs.perception.checks.conflict import Conflict
from maniegs.perception.checks.robot import finger_verdicts, joints_conflict, robot_verdicts
from maniegs.perception.checks.table import table_verdicts
from maniegs.perception.config import SceneConfig

_ANY_HAND = Box([-0.03, -0.03, -0.16], [0.03, 0.03, -0.04])
_FEWEST_PIXELS = 12


class Subject(NamedTuple):
    part: str
    camera: str | None = None


Evidence = dict[Subject, Conflict | None]  # as in `Verdicts`
Views = Callable[[], dict[str, CalibratedView]]  # of a caller who needs them too


def gather_evidence(
    observation: Observation, config: SceneConfig | None, views: Views = dict
) -> Evidence:
    """With no `config`, only what holds for any arm at any table."""
    gripper, joints = gripper_in_base(observation), observation.get("joint_positions")
    hand, links = config.gripper.hand if config else _ANY_HAND, np.zeros((0, 4, 4))
    if config and joints is not None and len(joints):
        links = config.robot_arm.frames(np.asarray(joints))[1:]

    found: Evidence = {}
    if len(links):
        found[Subject("joints")] = joints_conflict(links, gripper, hand)
    ends = transform_points(gripper, np.array([[0, 0, 0], np.mean(hand, 0)]))
    for name, image in observation["cameras"].items():
        view = views().get(name) or calibrated(image, observation, config)
        if has_reading(view.image["depth"]).sum() >= _FEWEST_PIXELS:
            seen = table_verdicts(view, ends, config) | robot_verdicts(view, gripper, hand, links)
            seen |= finger_verdicts(view, observation, config) if config else {}
            found |= {Subject(part, name): verdict for part, verdict in seen.items()}
    if any(subject.part == "table" and not verdict for subject, verdict in found.items()):
        found |= {s: v._replace(is_fault=False) for s, v in found.items() if v and v.excusable}
    return found
