"""Meta-World behind Gymnasium's interface, with the observation and action of the others."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import gymnasium
import numpy as np

from envs import spaces
from envs.endings import judged, outcome, refusal
from envs.metaworld.camera import IMAGE_SIZE, NAME, Camera
from envs.metaworld.tasks import INSTRUCTIONS
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.observation import ACTION_OPEN, ACTION_POSE
from maniegs.data.paths import PATH_OPENING, PATH_POSITION, ticks_of
from maniegs.evaluation.video import FRAMES_A_SECOND

CONTROL_STEPS, MAX_STEPS = 200, 25  # of an episode: Meta-World's own, and actions

_WORKSPACE = (-0.7, 0.2, -0.2), (0.7, 1.1, 0.8)
_SPEED, _CATCHING_UP, _GRIPPING = 0.8, 0.1, 0.15  # metres a second; and seconds
_STEPS_A_FRAME = 4


class MetaWorldEnv(gymnasium.Env[dict[str, Any], Any]):
    """Each step follows a path, or goes straight to a pose and then works the fingers.

    The hand keeps pointing down, whatever turn it is given. `reset(seed=...)` fixes the layout.
    """

    metadata = {"render_modes": ["rgb_array_list"], "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self, task: str, cameras: Sequence[str] = (NAME,), *, render_mode: str | None = None
    ) -> None:
        check_names([task], cameras)
        from envs.metaworld.sawyer import PERIOD, Sawyer

        self.sawyer, self._period, self._instruction = Sawyer(task), PERIOD, INSTRUCTIONS[task]
        self.action_space = self._actions = spaces.action_space(*_WORKSPACE)
        self.observation_space = spaces.observation_space([NAME], (IMAGE_SIZE,) * 2, joints=7)
        self.render_mode = render_mode
        self._frames: list[Array] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        self.sawyer.reset(int(self.np_random.integers(2**32)))
        self._until_done = bool((options or {}).get("until_done"))
        self._steps, self._is_open, self._frames = 0, True, []
        self._film()
        return self.observe(), {"variation": 0, "instructions": [self._instruction]}

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        try:
            action, path = spaces.read_command(action, self._actions)
        except InputError as fault:
            return self.observe(), 0.0, True, False, refusal(fault)
        sawyer, was_solved = self.sawyer, False
        ticks = ticks_of(self._straight_to(action) if path is None else path, self._period)
        for tick in ticks[: CONTROL_STEPS - sawyer.steps]:
            sawyer.step(tick[PATH_POSITION], tick[PATH_OPENING])
            self._film()
            if (was_solved := was_solved or sawyer.solved) and not self._until_done:
                break
        self._steps, self._is_open = self._steps + 1, bool(action[ACTION_OPEN] > 0.5)
        info = judged(sawyer.solved, was_solved, path is not None, self._until_done)
        spent = sawyer.steps >= CONTROL_STEPS or self._steps >= MAX_STEPS
        return self.observe(), *outcome(info, spent)

    def observe(self) -> dict[str, Any]:
        return {
            "cameras": {NAME: self._camera.capture(self.sawyer.data)},
            "gripper_open": np.array(float(self._is_open)),
            "instruction": self._instruction,
            **self.sawyer.state(),
        }

    def render(self) -> Any:
        """The frames since the last `reset` or `render`."""
        frames, self._frames = self._frames, []
        return frames if self.render_mode else None

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self.sawyer.model)

    def _straight_to(self, action: Array) -> Array:
        start, opening = self.sawyer.commanded, float(action[ACTION_OPEN] > 0.5)
        seconds = np.linalg.norm(action[:3] - start[:3]) / _SPEED + self._period
        rows = [start, *[[*action[ACTION_POSE], start[-1]]] * 2]
        times = [0, seconds, _CATCHING_UP]
        if opening != self._is_open:
            rows += [[*action[ACTION_POSE], opening]] * 2
            times += [self._period, _GRIPPING]
        return np.column_stack([np.cumsum(times), np.array(rows)])

    def _film(self) -> None:
        if self.render_mode and self.sawyer.steps % _STEPS_A_FRAME == 0:
            self._frames.append(self._camera.capture(self.sawyer.data)["rgb"])


def check_names(tasks: Sequence[str], cameras: Sequence[str]) -> None:
    if find_spec("metaworld") is None:
        raise InputError(
            "Meta-World is not installed. Run `make metaworld`; see docs/simulators.md"
        )
    for kind, names, known in (("task", tasks, INSTRUCTIONS), ("camera", cameras, [NAME])):
        for name in names:
            if name not in known:
                raise unknown_name(f"Meta-World {kind}", name, known)
