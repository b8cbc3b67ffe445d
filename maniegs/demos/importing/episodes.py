"""A recording, seen through its rig, as an episode."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.data.foreign.recording import Recording
from maniegs.data.foreign.series import as_poses
from maniegs.data.keyframes.selection import select_keyframes
from maniegs.demos.alignment import misaligned
from maniegs.demos.checks import doubts_about_episode
from maniegs.demos.contacts import contact_flags
from maniegs.demos.importing.arm_check import check_arm
from maniegs.demos.importing.cameras import ALIGNING, Camera
from maniegs.demos.importing.commands import commanded
from maniegs.demos.importing.rig import Rig
from maniegs.demos.importing.state import Setup
from maniegs.demos.importing.timeline import frame_times, refuse_leaps

_FARTHEST = 10.0  # metres from the base
_OTHER_RATE = 0.1
_VIEWS_KEPT = 24  # each is looked at several times, and a long recording has thousands


@dataclass(frozen=True)
class Importer:
    setup: Setup

    @classmethod
    def of(cls, rig_file: Path) -> "Importer":
        return cls(Setup.of(rig_file))

    @property
    def rig(self) -> Rig:
        return self.setup.rig

    def episode(self, recording: Recording) -> Episode:
        """Its images are decoded when they are asked for. Messages leave out its source."""
        rig, state = self.rig, self.setup.state_in(recording)
        if not (instruction := rig.instruction or own_instruction(recording)):
            raise InputError(
                "has no instruction; give one in the rig, as in instruction: close the jar"
            )
        columns, joints, openness, cameras = (
            state.columns,
            state.joints,
            state.openness,
            state.cameras,
        )

        def state_at(times: Array) -> Array:
            return np.hstack(
                [state.hand_at(times)[:, :3, 3], openness.at(times) * rig.fingers.width]
            )

        times, late = frame_times(cameras[0].shots, state.hand, columns.streams, state_at)
        poses, bases = as_poses(state.fingertips_at(times)), state.base.poses_at(times)
        if (reach := np.linalg.norm(poses[:, :3] - bases[:, :3, 3], axis=1).max()) > _FARTHEST:
            raise InputError(f"the hand is {reach:.0f} m from the base; check each length_unit")
        if not np.allclose(bases, bases[0], atol=1e-3):
            raise InputError("the base moves, but an episode has one base_pose")
        refuse_leaps(poses[:, :3], times)

        fps, opened = 1 / np.median(np.diff(times)), openness.at(times)
        own = fps if recording.in_seconds else recording.fps
        if rig.fps and own and abs(rig.fps / own - 1) > _OTHER_RATE:
            late.append(
                f"has {own:.3g} frames a second and the rig says {rig.fps:g}; {fps:.3g} is used"
            )
        fingers = np.repeat(opened * rig.fingers.width / 2, 2, axis=1)
        keyframes, is_open = select_keyframes(
            recording.source, poses, fingers, opened[:, 0], round(fps, 3)
        )
        view = lru_cache(_VIEWS_KEPT)(Camera.view)
        episode = Episode(
            source=recording.source,
            task=(rig.task or re.sub(r"\W+", "_", instruction.lower()).strip("_"))[:60],
            variation=0,
            instructions=[instruction],
            keyframes=keyframes,
            base_pose=as_poses(bases)[0],
            gripper_pose=poses,
            gripper_open=is_open,
            finger_positions=fingers,
            ignore_collisions=np.zeros(len(times)),
            joint_positions=joints.at(times, 2 * np.pi) if joints else None,
            views={
                camera.source.name: {f: partial(view, camera, times[f]) for f in (0, *keyframes)}
                for camera in cameras
            },
            times=times - times[0],
        )
        told = commanded(episode, times, columns, rig, self.setup.arm, self.setup.folder)
        return replace(
            episode,
            ignore_collisions=contact_flags(episode),
            commanded=told,
            warnings=tuple(f"{recording.source}: {each}" for each in (*columns.warnings, *late)),
        )

    def doubts_about(self, episode: Episode) -> list[str]:
        """Raises `InputError` if the rig does not fit what the images show."""
        doubts = [*episode.warnings, *doubts_about_episode(episode, None)]
        for camera in self.rig.cameras:
            if not camera.aligned and (fault := misaligned(episode, camera.name)):
                cure = "Check its key colour, or say aligned: true" if camera.colour else ALIGNING
                raise InputError(f"{fault}. {cure}")
        if arm := self.setup.arm:
            doubts += check_arm(episode, arm, self.setup.surfaces)
        return doubts


def own_instruction(recording: Recording) -> str:
    """Nothing, if the recording has only a placeholder with no word in it."""
    return recording.instruction.strip() if any(map(str.isalpha, recording.instruction)) else ""
