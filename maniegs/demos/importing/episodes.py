"""A recording, seen through its rig, as an episode."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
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
from maniegs.demos.importing.arm_check import SPACING, check_arm
from maniegs.demos.importing.cameras import ALIGNING, Camera
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.commands import commanded
from maniegs.demos.importing.joints import joint_positions
from maniegs.demos.importing.rig import Rig, read_rig
from maniegs.demos.importing.timeline import frame_times, refuse_leaps
from maniegs.robots.chain import ChainArm
from maniegs.robots.urdf import link_surfaces, read_urdf

_FARTHEST = 10.0  # metres from the base
_OTHER_RATE = 0.1
_VIEWS_KEPT = 24  # each is looked at several times, and a long recording has thousands


@dataclass(frozen=True)
class Importer:
    rig: Rig
    folder: Path  # from which the rig's paths start
    arm: ChainArm | None

    @classmethod
    def of(cls, rig_file: Path) -> "Importer":
        rig, folder = read_rig(rig_file), rig_file.parent
        return cls(rig, folder, ChainArm(read_urdf(rig.urdf, folder)) if rig.urdf else None)

    def episode(self, recording: Recording) -> Episode:
        """Its images are decoded when they are asked for. Messages leave out its source."""
        rig, stated = self.rig, self.rig.fps or recording.fps
        if not (stated or recording.in_seconds):
            raise InputError("has no frame rate; give one in the rig, as in fps: 20")
        if not (instruction := rig.instruction or own_instruction(recording)):
            raise InputError(
                "has no instruction; give one in the rig, as in instruction: close the jar"
            )
        columns = Columns(recording, 1 if recording.in_seconds else 1 / (stated or 1))
        joints = joint_positions(columns, rig.joints, self.arm, self.folder) if rig.joints else None
        base, tool = columns.poses("base", rig.base), columns.poses("tool", rig.tool)
        hand = joints if joints and self.arm else columns.poses("gripper", rig.gripper)
        openness = columns.openness(rig.fingers)

        def hand_at(times: Array) -> Array:
            if not self.arm:
                return hand.poses_at(times)
            flanges = [self.arm.frames(row)[-1] for row in hand.at(times, 2 * np.pi)]
            return base.poses_at(times) @ np.array(flanges)

        def state_at(times: Array) -> Array:
            return np.hstack([hand_at(times)[:, :3, 3], openness.at(times) * rig.fingers.width])

        cameras = [Camera(source, columns, hand_at) for source in rig.cameras]
        times, late = frame_times(cameras[0].shots, hand, columns.streams, state_at)
        poses, bases = as_poses(hand_at(times) @ tool.poses_at(times)), base.poses_at(times)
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
        told = commanded(episode, times, columns, rig, self.arm, self.folder)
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
        if self.arm:
            doubts += check_arm(episode, self.arm, self._surfaces)
        return doubts

    @cached_property
    def _surfaces(self) -> list[tuple[Array, Array]]:
        return link_surfaces(str(self.rig.urdf), self.folder, SPACING)


def own_instruction(recording: Recording) -> str:
    """Nothing, if the recording has only a placeholder with no word in it."""
    return recording.instruction.strip() if any(map(str.isalpha, recording.instruction)) else ""
