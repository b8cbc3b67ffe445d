"""One demonstration: the robot's state at every frame, and images where there are any."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.limits import check_limit
from maniegs.data.observation import (
    Observation,
    View,
    check_instruction,
    check_metres,
    check_numbers,
    check_poses,
)

ViewLoader = Callable[[], View]

_STILL_METRES, _STILL_QUATERNION = 0.005, 0.01
_ROUNDED = 0.1
_MEASURED = ("base_pose", "gripper_pose", "finger_positions", "joint_positions", "gripper_open")
_OF_PATHS = ("times", "commanded")


@dataclass(frozen=True)
class SceneSeed:
    """What a simulator needs to set up a task's scene again."""

    env: str
    task: str
    seed: int

    def fingerprint(self) -> str:
        return _digest(f"{self.env}/{self.task}/{self.seed}".encode())


@dataclass(frozen=True, eq=False)
class Episode:
    source: str  # where it came from, for messages
    task: str
    variation: int
    instructions: list[str]  # phrasings of one instruction, the usual one first
    keyframes: list[int]  # the frames that actions lead to, ascending
    base_pose: Array  # [7]
    gripper_pose: Array  # [T, 7]
    gripper_open: Array  # [T]
    finger_positions: Array  # [T, 2]
    ignore_collisions: Array  # [T], of the motion that arrives at each frame
    joint_positions: Array | None  # [T, J]
    views: Mapping[str, Mapping[int, ViewLoader]]  # by camera, then frame; read when called
    scene: SceneSeed | None = None
    random_state: Array | None = None  # [627]: NumPy's generator as RLBench laid the scene out
    warnings: tuple[str, ...] = ()
    commands: Array | None = None  # [K, 9], in play: the actions given, which may not be reached
    times: Array | None = None  # [T], seconds
    # [T, 8]: the pose, and the opening from 0 to 1, that the robot was told to take at each frame.
    commanded: Array | None = None
    # A simulator's truth at the stops, by which `score` judges the world model. Nothing learns it.
    body_poses: Array | None = None  # [S, B, 7]
    body_images: Array | None = None  # [S, cameras by name, H, W]: the body in each pixel

    def __post_init__(self) -> None:
        frames = len(self.gripper_pose)
        check_limit(self.source, frames, "frames")
        check_poses(self.source, "base_pose", self.base_pose)
        check_poses(self.source, "gripper_pose", self.gripper_pose, (frames,))
        check_numbers(self.source, "gripper_open", self.gripper_open, (frames,))
        for flag in (0, 1):  # a gripper's report of 0.02 means closed, to all that compare them
            near = np.abs(self.gripper_open - float(flag)) <= _ROUNDED
            object.__setattr__(self, "gripper_open", np.where(near, flag, self.gripper_open))
        check_numbers(self.source, "ignore_collisions", self.ignore_collisions, (frames,))
        check_numbers(self.source, "finger_positions", self.finger_positions, (frames, 2))
        if (joints := self.joint_positions) is not None:
            check_numbers(self.source, "joint_positions", joints, (frames, *joints.shape[-1:]))
        if self.random_state is not None:
            check_numbers(self.source, "random_state", self.random_state, (627,))
        if self.commands is not None:
            check_numbers(self.source, "commands", self.commands, (len(self.keyframes), 9))
        self._check_commanded()
        self._check_bodies()
        for instruction in self.instructions or [""]:
            check_instruction(self.source, instruction)
        if not self.keyframes or (np.diff([0, *self.keyframes, frames]) <= 0).any():
            raise InputError(
                f"{self.source}: keyframes must rise within frames 1 to {frames - 1}, "
                f"not {self.keyframes[:10]}"
            )

    def _check_commanded(self) -> None:
        frames = len(self.gripper_pose)
        if self.times is not None:
            check_numbers(self.source, "times", self.times, (frames,))
            if (np.diff(self.times) <= 0).any():
                raise InputError(f"{self.source}: times must rise from each frame to the next")
        if self.commanded is not None:
            check_numbers(self.source, "commanded", self.commanded, (frames, 8))
            check_poses(self.source, "a commanded pose", self.commanded[:, :7], (frames,))
            if np.abs(self.commanded[:, 7] - 0.5).max() > 0.5:
                raise InputError(f"{self.source}: a commanded opening must be from 0 to 1")

    def _check_bodies(self) -> None:
        poses, images, frames = self.body_poses, self.body_images, len(self.stops)
        if poses is None or images is None:
            return
        check_poses(self.source, "body_poses", poses, (frames, *poses.shape[1:2]))
        shape = (frames, len(self.views), *images.shape[-2:])
        check_numbers(self.source, "body_images", images, shape)
        if images.dtype.kind != "u" or images.max() >= poses.shape[1]:
            raise InputError(f"{self.source}: body_images must hold rows of body_poses")

    @property
    def from_rlbench(self) -> bool:
        """Whether its simulator drew the images. A real robot's data may have its layout."""
        return self.scene.env == "rlbench" if self.scene else self.random_state is not None

    @property
    def is_play(self) -> bool:
        """Play shows what actions do, and no policy should imitate it."""
        return self.commands is not None

    @property
    def stops(self) -> list[int]:
        """The frames at which an agent would look: the first, and every keyframe."""
        return [0, *self.keyframes]

    def still_between(self, first: int, second: int) -> bool:
        """Whether the gripper has the same pose and state in both frames."""
        now, then = self.gripper_pose[[first, second]]
        turned = min(np.linalg.norm(now[3:] - then[3:]), np.linalg.norm(now[3:] + then[3:]))
        return bool(
            np.linalg.norm(now[:3] - then[:3]) < _STILL_METRES
            and turned < _STILL_QUATERNION
            and self.gripper_open[first] == self.gripper_open[second]
        )

    def cameras_at(self, frame: int) -> list[str]:
        return [name for name, frames in self.views.items() if frame in frames]

    def observation(self, frame: int, cameras: Iterable[str]) -> Observation:
        names = list(cameras)
        for name in names:
            if name not in (present := self.cameras_at(frame)):
                raise InputError(
                    f"{self.source}: camera '{name}' has no image of frame {frame}. "
                    f"Cameras that have one: {', '.join(present) or 'none'}"
                )
        observation = Observation(
            cameras={name: self.views[name][frame]() for name in names},
            gripper_pose=self.gripper_pose[frame],
            base_pose=self.base_pose,
            gripper_open=float(self.gripper_open[frame]),
            finger_positions=self.finger_positions[frame],
            instruction=self.instructions[0],
        )
        for name, view in observation["cameras"].items():
            check_metres(f"{self.source}, camera '{name}'", view)
        if self.joint_positions is not None:
            observation["joint_positions"] = self.joint_positions[frame]
        return observation

    def action(self, keyframe: int) -> Array:
        """The nine values that lead to `keyframe`."""
        flags = [self.gripper_open[keyframe], self.ignore_collisions[keyframe]]
        return np.concatenate([self.gripper_pose[keyframe], flags])

    def command(self, step: int) -> Array:
        """The action that was given in a step. In a demo, it is the one that was reached."""
        return self.action(self.keyframes[step]) if self.commands is None else self.commands[step]

    def fingerprint(self) -> str:
        """Names the scene wherever its file lies, so that a checkpoint knows what it has seen."""
        if self.scene is not None:
            return self.scene.fingerprint()
        return _digest(self.gripper_pose.astype("<f8").tobytes())


def difference(first: Episode, second: Episode) -> str | None:
    """The first part in which two demos differ, if any does."""
    for name in ("instructions", "task", *_MEASURED, *_OF_PATHS, "keyframes"):
        if not _alike(getattr(first, name), getattr(second, name)):
            return name
    if {*first.views} != {*second.views}:
        return "cameras"
    for camera, loaders in first.views.items():
        for frame, load in loaders.items():
            ours, theirs = dict(load()), dict(second.views[camera].get(frame, dict)())
            if names := [name for name in ours if not _alike(ours[name], theirs.get(name))]:
                return f"the {names[0]} of camera '{camera}'"
    flags = (episode.ignore_collisions[episode.keyframes] for episode in (first, second))
    return None if _alike(*flags) else "ignore_collisions"


def _alike(first: object, second: object) -> bool:
    if not (isinstance(first, np.ndarray) and isinstance(second, np.ndarray)):
        return np.array_equal(np.asarray(first), np.asarray(second))
    return first.shape == second.shape and np.allclose(first, second, atol=1e-6, equal_nan=True)


def loaders_of(seen: Mapping[int, Mapping[str, View]]) -> dict[str, dict[int, ViewLoader]]:
    """An episode's `views`, from images in memory that are listed by frame and then by camera."""
    return {
        camera: {frame: views[camera].copy for frame, views in seen.items()} for camera in seen[0]
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
