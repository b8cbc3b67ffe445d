"""Judging predictions by a simulator's own record of how its bodies moved."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.scene.hand import Hand
from maniegs.scene.scene import Scene
from maniegs.world_model.model import WorldModel
from maniegs.world_model.state import Command, State

CHAIN = 4  # steps
STILL = 0.005  # metres

Rollout = Callable[[State, Sequence[Command]], list[Array]]  # the Gaussians' places after each


def true_places(episode: Episode, step: int, state: State, cameras: list[str]) -> Array:
    """[steps, N, 3]: where the Gaussians seen at `step` were after it, and after each later one."""
    assert episode.body_images is not None and episode.body_poses is not None
    frame, points, bodies = episode.stops[step], [], []
    for camera in cameras:
        view = episode.views[camera][frame]()
        seen = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
        read = np.isfinite(seen[:, 0])
        points.append(transform_points(view["camera_to_world"], seen[read]))
        bodies.append(episode.body_images[step, sorted(episode.views).index(camera)].ravel()[read])
    in_world = transform_points(state.base, state.points)
    owners = np.concatenate(bodies)[KDTree(np.concatenate(points)).query(in_world)[1]]
    poses = np.apply_along_axis(pose_to_matrix, -1, episode.body_poses[step:][: CHAIN + 1])
    motions = (np.linalg.inv(state.base) @ poses[1:] @ np.linalg.inv(poses[0]))[:, owners]
    return np.einsum("snij,nj->sni", motions[..., :3, :3], in_world) + motions[..., :3, 3]


def rollout_of(world: WorldModel) -> Rollout:
    def roll(state: State, commands: Sequence[Command]) -> list[Array]:
        state, places = world.with_grasp(state), []
        for command in commands:
            places.append((state := world.after(state, command)).points)
        return places

    return roll


def nothing_moves(state: State, commands: Sequence[Command]) -> list[Array]:
    return [state.points] * len(commands)


def follows_fingers(state: State, commands: Sequence[Command]) -> list[Array]:
    """What is between closed fingers follows them: each such body, as a whole."""
    hand, places, bodies = state.hand, [state.points], state.segments.bodies
    for command in commands:
        held = np.isin(bodies, bodies[hand.between_fingers(places[-1])]) & (not hand.is_open)
        carried = transform_points(command.target @ np.linalg.inv(hand.pose), places[-1])
        places.append(np.where(held[:, None], carried, places[-1]))
        hand = Hand(
            command.target, command.opens, state.finger_travel if command.opens else hand.opening
        )
    return places[1:]


def motion_errors(episodes: Sequence[Episode], world: WorldModel) -> dict[str, Any]:
    """By the kind of action, then by who predicts. Empty if no episode holds the truth."""
    rollouts = {
        "predicted": rollout_of(world),
        "static": nothing_moves,
        "follows_fingers": follows_fingers,
    }
    tallies: dict[str, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    for episode in track([e for e in episodes if e.body_images is not None], "Scoring motion"):
        for step, stop in enumerate(episode.stops[:-1]):
            state = world.state_of(
                Scene(episode.observation(stop, world.cameras), world.perception)
            )
            truth = true_places(episode, step, state, world.cameras)
            commands = [state.command(episode.command(step + n)) for n in range(len(truth))]
            for name, rollout in rollouts.items():
                tally = tallies["play" if episode.is_play else "expert"][name]
                tally.add(state.points, rollout(state, commands), truth)
    return {kind: {name: t.figures() for name, t in own.items()} for kind, own in tallies.items()}


class _Tally:
    def __init__(self) -> None:
        self.values: dict[str, list[Array]] = defaultdict(list)

    def add(self, start: Array, predicted: list[Array], truth: Array) -> None:
        moving = np.linalg.norm(truth - start, axis=-1) > STILL
        errors = np.linalg.norm(np.array(predicted) - truth, axis=-1)
        self.values["moving"].append(errors[0, moving[0]])
        self.values["resting"].append(np.linalg.norm(predicted[0] - start, axis=-1)[~moving[0]])
        self.values["chained"].append(errors[-1, moving[-1] & (len(truth) == CHAIN)])

    def figures(self) -> dict[str, float | None]:
        moving, resting, chained = map(np.concatenate, self.values.values())

        def of(values: Array, figure: Callable[[Array], Any] = np.mean) -> float | None:
            return float(figure(values)) if len(values) else None

        return {
            "moving_gaussians": len(moving),
            "moving_error_m": of(moving),
            "moving_median_error_m": of(moving, np.median),
            "resting_gaussians": len(resting),
            "resting_error_m": of(resting),
            "resting_within_5mm": of(resting < STILL),
            "chained_error_m": of(chained),
        }
