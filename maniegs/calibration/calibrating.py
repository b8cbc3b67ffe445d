"""Calibrating a rig's cameras on its recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.console import say, track
from maniegs.base.errors import InputError
from maniegs.calibration.fitting import Shot
from maniegs.calibration.overlay import write_overlay
from maniegs.calibration.rig_file import write_poses
from maniegs.calibration.solving import Solution, solve_fixed, solve_on_wrist
from maniegs.data.foreign.layouts import read_recordings
from maniegs.demos.importing.rig import CAMERA_AXES, CameraSource, PoseSource
from maniegs.demos.importing.state import RobotState, Setup
from maniegs.geometry.poses import rigid_matrix, turn_between
from maniegs.geometry.registration import yaw_matrix

_EPISODES, _SHOTS, _CANDIDATES = 8, 40, 200
_NOWHERE = PoseSource([0] * 6, "xyz_rpy")
_BEHIND_THE_FINGERS = np.array([0, 0, -0.1])  # metres: where a wrist camera is first looked for


def calibrate(source: Path, rig_file: Path, pictures: Path, only: Sequence[str] = ()) -> None:
    """Writes the poses that are found into the rig, even if another camera's cannot be."""
    setup = Setup.of(rig_file)
    rig, names = setup.rig, [camera.name for camera in setup.rig.cameras]
    if not (setup.arm and any(len(points) for points, _ in setup.surfaces)):
        raise InputError(f"{rig_file}: calibrate needs joints, and a urdf with the links' shapes")
    if unknown := [name for name in only if name not in names]:
        raise InputError(f"{rig_file}: has no camera '{unknown[0]}', only {', '.join(names)}")
    placed = [replace(camera, pose=camera.pose or _NOWHERE) for camera in rig.cameras]
    readers = list(read_recordings(source, rig.time, rig.mask).values())
    states = [
        replace(setup, rig=replace(rig, cameras=placed)).state_in(read())
        for read in readers[:: -(-len(readers) // _EPISODES) or 1]
    ]
    if not states:
        raise InputError(f"{source}: holds no episodes")
    poses, failures = {}, []
    for number, camera in enumerate(rig.cameras):
        try:
            if camera.name in (only or names):
                poses[camera.name] = _calibrated(camera, number, states, setup, pictures)
        except InputError as failure:
            failures.append(f"camera '{camera.name}' {failure}")
    if poses:
        say(f"Wrote the poses into {rig_file}. The earlier file is {write_poses(rig_file, poses)}")
    if failures:
        raise InputError(f"{source}: " + "\n  ".join(failures))


def _calibrated(
    camera: CameraSource, number: int, states: Sequence[RobotState], setup: Setup, pictures: Path
) -> Array:
    """Its pose as the rig has it: in the world or on the hand, and in its own `axes`."""
    if camera.mounted_on == "colour":
        raise InputError("is mounted on its colour camera; mount that on the depth camera instead")
    on_wrist, now = camera.mounted_on == "gripper", np.zeros(1)
    shots = [
        shot
        for episode, state in enumerate(track(states, f"Reading camera '{camera.name}'"))
        for shot in _shots(episode, state, number, setup, -(-_SHOTS // len(states)))
    ]
    axes = rigid_matrix(np.transpose(CAMERA_AXES[camera.axes]), np.zeros(3))
    mount = np.eye(4) if on_wrist else states[0].base.poses_at(now)[0]
    stated = states[0].columns.poses("pose", camera.pose).poses_at(now)[0]
    guess = np.linalg.inv(mount) @ stated @ axes if camera.pose else None
    if on_wrist:
        tool = states[0].tool.poses_at(now)[0]
        rolls = [
            tool @ rigid_matrix(yaw_matrix(n * np.pi / 2), _BEHIND_THE_FINGERS) for n in range(4)
        ]
        solution = solve_on_wrist(
            shots, setup.surfaces, rolls if guess is None else [guess, *rolls]
        )
    else:
        solution = solve_fixed(shots, setup.surfaces, guess)
    picture = write_overlay(pictures, camera.name, shots, setup.surfaces, solution.pose)
    say(f"{_summary(camera.name, solution, guess)} The arm should lie on itself in {picture}")
    return mount @ solution.pose @ np.linalg.inv(axes)


def _shots(
    episode: int, state: RobotState, number: int, setup: Setup, count: int
) -> Iterator[Shot]:
    """Spread along the hand's way, each where it is slow, so that a camera's lag matters least."""
    assert setup.arm and state.joints
    camera = state.cameras[number]
    times = np.asarray(camera.shots.times)[:: 1 + len(camera.shots.values) // _CANDIDATES]
    hands, joints = state.hand_at(times), state.joints.at(times, 2 * np.pi)
    turns = Rotation.from_matrix(hands[1:, :3, :3] @ hands[:-1, :3, :3].mT).magnitude()
    legs = np.linalg.norm(np.diff(hands[:, :3, 3], axis=0), axis=1) + 0.1 * turns + 1e-6
    gone, speeds = np.cumsum([0, *legs]), np.append(legs, 0) + np.append(0, legs)
    stretches = (gone / (gone[-1] + 1e-9) * count).astype(int)
    for stretch in np.unique(stretches):
        frame = np.where(stretches == stretch, speeds, np.inf).argmin()
        view, to_base = (
            camera.view(times[frame]),
            np.linalg.inv(state.base.poses_at(times[[frame]])[0]),
        )
        mount = to_base @ hands[frame] if camera.source.mounted_on == "gripper" else np.eye(4)
        links = setup.arm.frames(joints[frame])[1:]
        yield Shot(episode, view["rgb"], view["depth"], view["intrinsics"], mount, links)


def _summary(name: str, solution: Solution, guess: Array | None) -> str:
    text = (
        f"Camera '{name}' is placed to {1000 * solution.metres:.1f} mm and {solution.degrees:.2f}°"
        ", if the URDF, the joints and the depth's scale are right."
    )
    if guess is None:
        return text
    metres, turn = (
        np.linalg.norm((solution.pose - guess)[:3, 3]),
        turn_between(solution.pose, guess),
    )
    return f"{text} The rig had it {1000 * metres:.0f} mm and {np.degrees(turn):.1f}° from there."
