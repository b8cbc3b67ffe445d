"""A recorded episode as a policy, with which to try a set-up before any training."""

from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.episode_file import read_episode
from maniegs.data.observation import ACTION_POSE, Observation, holding_action
from maniegs.data.paths import PATH_POSE, largest_lead, pose_distance, recorded_path, straight_path
from maniegs.evaluation.policies import Envelope, PolicyUnderTest
from maniegs.evaluation.rollout import Decision
from maniegs.geometry.poses import pose_to_matrix, transform_points

_THERE, _AROUND = 0.02, 0.03  # metres


def replayed_policy(path: Path) -> PolicyUnderTest:
    episode = read_episode(path)
    places = transform_points(
        np.linalg.inv(pose_to_matrix(episode.base_pose)), episode.gripper_pose[:, :3]
    )
    low, high = (places.min(0) - _AROUND).tolist(), (places.max(0) + _AROUND).tolist()
    return PolicyUnderTest(
        lambda: nullcontext(Replay(episode)),
        f"replay:{path}",
        [],
        source_sha256=episode.fingerprint(),
        envelope=Envelope(low, high, largest_lead([episode])),
    )


class Replay:
    """It first goes straight to where the episode began."""

    cameras: tuple[str, ...] = ()

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.reset()

    def reset(self) -> None:
        self._left, self._has_begun = list(pairwise(self._episode.stops)), False

    def act(self, observation: Observation) -> Array:
        return self.decide(observation).action

    def decide(self, observation: Observation) -> Decision:
        episode, here = self._episode, observation["gripper_pose"]
        if not self._left:
            return Decision(holding_action(observation), None, [], "done")
        start, end = self._left[0]
        path = recorded_path(episode, start, end)
        ends = np.array([pose_to_matrix(here), pose_to_matrix(path[0, PATH_POSE])])
        if not self._has_begun and pose_distance(*ends) > _THERE:
            path, end = straight_path(ends, path[0, -1], path[0, -1]), start
        else:
            path[0, PATH_POSE] = here
            self._left.pop(0)
        self._has_begun, action = True, episode.action(end)
        action[ACTION_POSE] = path[-1, PATH_POSE]
        return Decision(action, None, [], "move", path)
