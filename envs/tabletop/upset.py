"""Someone who, once in an episode, moves the thing at hand or knocks it from the hand."""

import mujoco
import numpy as np

from envs.tabletop.simulation import TABLE_HEIGHT, Simulation
from maniegs.base.arrays import Array

# Lengths are metres.
_SHIFTS, _LIFTED, _AT_HAND, _TRIES = (0.04, 0.08), 0.03, 0.06, 40
_ROOM = 0.03  # that a loose thing keeps from others, unless it stood nearer to them
_SETTLING_STEPS = 60


class Upset:
    """Half of the time it waits for a thing to be lifted, if the task `lifts` one."""

    def __init__(self, simulation: Simulation, lifts: bool, rng: np.random.Generator) -> None:
        self._simulation, self._rng = simulation, rng
        self._start = simulation.data.qpos.copy()
        self._knocks, self.has_struck = lifts and bool(rng.integers(2)), False

    def after_step(self) -> None:
        if self.has_struck or (body := self._nearest_body()) is None:
            return
        model, data = self._simulation.model, self._simulation.data
        place, qpos = _free_joint(model, body), data.qpos.copy()
        if self._knocks:
            if place is None or not self._simulation.holds_something():
                return
            if qpos[place + 2] < self._start[place + 2] + _LIFTED:
                return
            qpos[place : place + 7] = self._start[place : place + 7]
        self.has_struck = self._shifted(body, qpos)

    def _nearest_body(self) -> int | None:
        """Of those that stand on the table, the one that the gripper is over."""
        model, data = self._simulation.model, self._simulation.data
        roots = model.body_rootid[model.geom_bodyid]
        things = np.flatnonzero((roots > model.body("gripper").id) & (model.geom_contype > 0))
        offsets = (data.geom_xpos[things] - self._simulation.gripper_pose[:3]) * [1, 1, 0.3]
        return int(roots[things[np.linalg.norm(offsets, axis=1).argmin()]]) if len(things) else None

    def _shifted(self, body: int, qpos: Array) -> bool:
        """To a place nearby where it stands as it did, and touches nothing new."""
        model, data = self._simulation.model, self._simulation.data
        place, position, trial = (
            _free_joint(model, body),
            model.body_pos[body].copy(),
            mujoco.MjData(model),
        )
        for _ in range(_TRIES):
            angle, metres = self._rng.uniform(0, 2 * np.pi), self._rng.uniform(*_SHIFTS)
            mujoco.mj_copyData(trial, model, data)
            trial.qpos, trial.qvel = qpos, 0
            moved = model.body_pos[body] if place is None else trial.qpos[place:]
            moved[:2] += metres * np.array([np.cos(angle), np.sin(angle)])
            before = trial.qpos.copy()
            mujoco.mj_step(model, trial, _SETTLING_STEPS)
            # The gripper's own joints come first, and its fingers may now shut.
            if np.abs(trial.qpos - before)[9:].max(initial=0) < 0.003 and self._has_room(
                trial, body
            ):
                mujoco.mj_copyData(data, model, trial)
                mujoco.mj_forward(model, data)
                return True
            model.body_pos[body] = position
        return False

    def _has_room(self, data: mujoco.MjData, body: int) -> bool:
        model = self._simulation.model
        roots, solid = model.body_rootid[model.geom_bodyid], model.geom_contype > 0
        on_table = (
            data.xpos[body, 2] < TABLE_HEIGHT + _AT_HAND and _free_joint(model, body) is not None
        )
        others = np.flatnonzero(
            solid & (roots != body) & (roots > 0) & (on_table | (roots == model.body("gripper").id))
        )
        return all(
            mujoco.mj_geomDistance(model, data, own, other, _ROOM, None) >= _ROOM / 2
            for own in np.flatnonzero(solid & (roots == body))
            for other in others
        )


def _free_joint(model: mujoco.MjModel, body: int) -> int | None:
    """Its place in `qpos`."""
    joint = model.body_jntadr[body]
    is_free = joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE
    return int(model.jnt_qposadr[joint]) if is_free else None
