"""The tabletop behind Gymnasium's interface."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from envs import spaces
from envs.endings import judged, outcome, refusal
from envs.tabletop.cameras import CAMERAS, IMAGE_SIZE
from envs.tabletop.disturbance import Disturbance
from envs.tabletop.mess import LARGE_IMAGE, draw_mess
from envs.tabletop.sensor import sensed
from envs.tabletop.simulation import Frame, Simulation
from envs.tabletop.tasks import TASKS
from envs.tabletop.upset import Upset
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS, ACTION_OPEN, ACTION_POSE, View
from maniegs.data.rlbench.state import BASE_POSE
from maniegs.evaluation.video import FRAMES_A_SECOND

MAX_STEPS = 25
_STROKE_SPEED = 0.2  # metres a second


class TabletopEnv(gymnasium.Env[dict[str, Any], Any]):
    """Each step drives the gripper to a pose and then works the fingers, or follows a path.

    `reset(seed=...)` fixes the variation and the layout; `options={"variation": v}` chooses the
    variation. The last step's `info["end"]` is "success", "step_limit" or "invalid_action".
    Further keywords are those of `TabletopOptions`, such as `camera_tilt=10` or `scene_yaw=90`.
    """

    metadata = {"render_modes": ["rgb_array_list"], "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        cameras: Sequence[str] = ("front",),
        *,
        render_mode: str | None = None,
        **disturbance: Any,
    ) -> None:
        check_names([task], cameras)
        self._task_class, self._shown = TASKS[task], list(cameras)
        self._disturbance = Disturbance(**disturbance)
        self._cameras = {name: self._disturbance.camera(name) for name in CAMERAS}
        self.action_space = self._actions = spaces.action_space()
        size = LARGE_IMAGE if self._disturbance.enlarge else (IMAGE_SIZE, IMAGE_SIZE)
        self.observation_space = spaces.observation_space(cameras, size)
        self.render_mode = render_mode
        self._frames: list[Array] = []
        self._geoms: dict[str, Array] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        count = self._task_class.variations
        variation = (options or {}).get("variation", int(self.np_random.integers(count)))
        if variation not in range(count):
            raise InputError(f"variation must be from 0 to {count - 1}, not {variation}")
        self.task = self._task_class(variation, self.np_random)
        self._noise = self.np_random.spawn(1)[0]  # apart, so that it changes no later layout
        self._simulation = Simulation(self.task.objects(), self._disturbance.frame.mjcf)
        plan = self.expert_actions() if self._disturbance.clutter else []
        self._mess = draw_mess(
            self._disturbance, self._simulation, plan, self.task.instructions[0], self._noise
        )
        self._upset = None
        if self._disturbance.upset:
            self._upset = Upset(self._simulation, self.task.lifts, self._noise)
        self._until_done = bool((options or {}).get("until_done"))
        self._steps, self._frames, self._next_frame = 0, [], 0.0
        self._watch()
        return self._observe(), {"variation": variation, "instructions": self.task.instructions}

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        try:
            action, path = spaces.read_command(action, self._actions)
        except InputError as fault:
            return self._observe(), 0.0, True, False, refusal(fault)
        simulation, opens = self._simulation, bool(action[ACTION_OPEN] > 0.5)
        if path is None:
            avoid = action[ACTION_IGNORE_COLLISIONS] <= 0.5
            simulation.move(action[ACTION_POSE], avoid, self._watch)
            simulation.grip(opens)
        else:
            simulation.follow(path, self._watch)
            simulation.is_open = opens
        if self._upset:
            self._upset.after_step()
        self._watch()
        self._steps += 1
        solved = self.task.succeeded(simulation)
        info = judged(solved, solved, path is not None, self._until_done)
        return self._observe(), *outcome(info, self._steps >= MAX_STEPS)

    def expert_actions(self) -> list[Array]:
        """The scripted expert's keyframes for the scene as `reset` left it."""
        return [action for action, _ in self.expert_commands()]

    def expert_commands(self) -> list[tuple[Array, Array | None]]:
        """The same, each with its path if that matters."""
        strokes = [np.atleast_2d(each) for each in self.task.expert()]
        strokes = [np.array([*map(self._disturbance.action, each)]) for each in strokes]
        return [(each[-1], _timed(each) if len(each) > 1 else None) for each in strokes]

    def gripper_frames(self) -> list[Frame]:
        """Of all motions since `reset`. The last is the present."""
        return self._simulation.frames

    def bodies(self) -> tuple[Array, Array]:
        """Each body's pose [B, 7], and the body in each pixel [cameras by name, H, W]."""
        model, data = self._simulation.model, self._simulation.data
        geoms = np.stack([self._geoms[camera] for camera in sorted(self._geoms)])
        poses = np.hstack([data.xpos, np.roll(data.xquat, -1, 1)])
        return poses, model.geom_bodyid[geoms].astype(np.uint8)

    def render(self) -> Any:
        """The front camera's frames since the last `reset` or `render`."""
        frames, self._frames = self._frames, []
        return frames if self.render_mode else None

    def _watch(self) -> None:
        simulation = self._simulation
        self.task.watch(simulation)
        if self.render_mode and simulation.data.time >= self._next_frame:
            self._frames.append(self._filmed(simulation))
            self._next_frame = simulation.data.time + 1 / FRAMES_A_SECOND

    def _filmed(self, simulation: Simulation) -> Array:
        return self._cameras["front"].capture(simulation)[0]["rgb"]

    def _view(self, camera: str) -> View:
        view, self._geoms[camera] = self._cameras[camera].capture(self._simulation)
        table = self._geoms[camera] == self._simulation.model.geom("table").id
        if strength := self._disturbance.depth_noise:
            view["depth"] = sensed(view["depth"], strength, self._noise)
        return self._mess.applied(view, table, view["camera_to_world"], self._noise)

    def _observe(self) -> dict[str, Any]:
        simulation = self._simulation
        return {
            "cameras": {name: self._view(name) for name in self._shown},
            "gripper_pose": simulation.gripper_pose,
            "base_pose": np.array(BASE_POSE),
            "gripper_open": np.array(float(simulation.is_open)),
            "finger_positions": simulation.finger_positions,
            "instruction": self.task.instructions[0],
        }


def _timed(stroke: Array) -> Array:
    lengths = np.linalg.norm(np.diff(stroke[:, :3], axis=0), axis=1)
    return np.column_stack([np.cumsum([0, *lengths]) / _STROKE_SPEED, stroke[:, : ACTION_OPEN + 1]])


def check_names(tasks: Sequence[str], cameras: Sequence[str]) -> None:
    for kind, names, known in (("task", tasks, TASKS), ("tabletop camera", cameras, CAMERAS)):
        for name in names:
            if name not in known:
                raise unknown_name(kind, name, known)
