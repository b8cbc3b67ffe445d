import gymnasium
import numpy as np

import envs  # noqa: F401 (registers the environments)
from maniegs.data.observation import finger_opening
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base, world_to_base
from maniegs.perception.perception import Perception


def prepare_frame(observation, scene):
    return Perception(scene).frame(observation)


def label_pixels(view, observation, scene):
    return Perception(scene).label(view, observation).parts


def plain_objects(observation, scene):
    """The objects' points by a rule that is exact in a clean simulator with no arm in view."""
    view = observation["cameras"]["front"]
    pose = world_to_base(observation) @ view["camera_to_world"]
    points = transform_points(pose, unproject(view["depth"], view["intrinsics"]).reshape(-1, 3))
    inside = scene.workspace.holds(points)
    points, colours = points[inside], view["rgb"].reshape(-1, 3)[inside] / 255
    raised = points[:, 2] > scene.table_height + scene.table_margin
    marked = np.ptp(colours - np.median(colours[~raised], 0), axis=1) > 1.5 * scene.table_contrast
    hand = scene.gripper.covers(points, gripper_in_base(observation), finger_opening(observation))
    return points[(raised | marked) & ~hand]


def hand_in_view():
    """The tabletop, with the open gripper high above the jars."""
    env = gymnasium.make("maniegs/Tabletop-v0", task="close_jar")
    env.reset(seed=0)
    return env.step(np.array([0.25, 0, 1.05, 0, 1, 0, 0, 1, 1]))[0]
