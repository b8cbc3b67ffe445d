"""Acting once on a made-up scene, so that the first real one waits for no compiler."""

from contextlib import suppress

import numpy as np

from agents.config import AgentConfig
from agents.decision.feasibility import nearest_feasible
from agents.decision.monitor import Monitor
from agents.motions.transfer import transferred
from agents.policy import Policy
from agents.routing import checked
from agents.task_model.follower import Follower
from agents.task_model.model import TaskModel
from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, View
from maniegs.geometry.poses import rigid_matrix
from maniegs.perception.config import SceneConfig
from maniegs.scene.locating import NEARBY
from maniegs.scene.scene import Scene
from maniegs.scene.shape import Shape

_PIXELS = 128


def warm_up(policy: Policy) -> None:
    observation = _block_on_a_table(policy.config.scene)
    scene = Scene(observation, policy.perception)
    with suppress(InputError):  # its joints need not agree with its gripper
        checked(scene)
    if policy.asks_network:
        policy.predict(scene.frame, observation["instruction"], 0)[0].modes()
    nearest_feasible(scene.hand.pose, scene, policy.config)
    if len(scene.points):
        middle = scene.points.mean(0)
        scene.locate(Shape(scene.points - middle, scene.points[:0]), np.append(middle, 0), NEARBY)
        for model in policy.task_models[:1]:
            _follow(model, scene, policy.config)
        monitor = Monitor(policy.config, policy.world)
        monitor.expect(scene, np.array([*middle, *observation["gripper_pose"][3:], 1, 1]))
        monitor.failures(scene)


def _follow(model: TaskModel, scene: Scene, config: AgentConfig) -> None:
    """Its things are not there, so the parts that come after finding one are called as well."""
    Follower(model, model.traces[0].named, config).guide(scene, None)
    motion, at = model.traces[0].steps[0].motion, np.append(scene.points.mean(0), 0)
    transferred([motion, motion], motion.ends)
    for landmark in model.landmarks[:1]:
        scene.matcher.improved(landmark.pattern, at)
        landmark.registered(scene.points, at, at[2])


def _block_on_a_table(config: SceneConfig) -> Observation:
    """Seen from a metre above, with the gripper beside it."""
    x, y, _ = np.mean(config.workspace, 0)
    table = config.workspace_low[2] if config.table_height is None else config.table_height
    depth = np.ones((_PIXELS, _PIXELS), np.float32)
    depth[56:72, 56:72] -= 0.05
    view = View(
        rgb=np.where(depth[..., None] < 1, [200, 30, 30], 128).astype(np.uint8),
        depth=depth,
        intrinsics=np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1 / _PIXELS]]) * _PIXELS,
        camera_to_world=rigid_matrix(np.diag([1, -1, -1]), np.array([x, y, table + 1])),
    )
    return Observation(
        cameras=dict.fromkeys(config.cameras, view),
        gripper_pose=np.array([x, y + 0.2, table + 0.03, 1, 0, 0, 0]),
        base_pose=np.array([0.0, 0, 0, 0, 0, 0, 1]),
        gripper_open=1.0,
        finger_positions=np.full(2, 0.02),
        joint_positions=np.zeros(len(config.arm)),
        instruction="move the block",
    )
