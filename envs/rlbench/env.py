"""RLBench behind Gymnasium's interface."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import gymnasium

from envs import spaces
from envs.endings import outcome, refusal
from envs.rlbench.installation import GUIDE, check_installation, check_names
from envs.rlbench.options import RLBenchOptions
from envs.rlbench.process import SimulatorProcess
from envs.rlbench.protocol import CAMERAS, Protocol
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, SimulatorError
from maniegs.base.limits import check_limit
from maniegs.data.episode import Episode, loaders_of
from maniegs.data.observation import image_faults
from maniegs.evaluation.video import FRAMES_A_SECOND

RETRIES = 3


class RLBenchEnv(gymnasium.Env[dict[str, Any], Any]):
    """Each step plans the arm's way to a pose and then works the fingers, or follows a path.

    `reset(seed=...)` fixes the variation and the layout. Its `options` may hold a "variation", and
    a stored demo's "random_state". A fault during `reset` restarts the simulator and is retried; a
    later one ends the episode. The last step's `info["end"]` says why it was the last.
    """

    metadata = {"render_modes": ["rgb_array_list"], "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        cameras: Sequence[str] = CAMERAS,
        *,
        max_steps: int = Protocol.max_steps,
        image_size: int = Protocol.image_size,
        first_variation: bool = Protocol.first_variation,
        release_fix: bool = Protocol.release_fix,
        timeout: float = RLBenchOptions.timeout,
        render_mode: str | None = None,
    ) -> None:
        check_installation()
        check_names([task], cameras)
        check_limit("image_size", image_size, "pixels a side")
        self.action_space = self._actions = spaces.action_space()
        self.observation_space = spaces.observation_space(
            cameras, (image_size, image_size), joints=7
        )
        self.render_mode = render_mode
        self._task, self._max_steps, self._timeout = task, max_steps, timeout
        self._variation = 0 if first_variation else None
        self._launch = {
            "task": task,
            "cameras": list(cameras),
            "image_size": image_size,
            "release_fix": release_fix,
            "video": render_mode is not None,
        }
        self._process: SimulatorProcess | None = None
        self._closed = self._under_way = False
        self._frames: list[Array] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        chosen = {
            "variation": options.get("variation", self._variation),
            "random_state": options.get("random_state"),
        }
        self._scene = {"seed": int(self.np_random.integers(2**32)), **chosen}
        self._retries, self._until_done = 0, bool(options.get("until_done"))
        return self._set_up_scene()

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        if not self._under_way:
            raise gymnasium.error.ResetNeeded("the episode is over: call reset")
        self._steps += 1
        try:
            action, path = spaces.read_command(action, self._actions)
        except InputError as fault:
            info = refusal(fault)
        else:
            try:
                info = self._observe("step", action=action, path=path, until_done=self._until_done)
            except SimulatorError as fault:
                info = {"end": "simulator_fault", "detail": str(fault)}
        reward, terminated, truncated, info = outcome(info, self._steps >= self._max_steps)
        self._under_way = "end" not in info
        if "end" in info and self._retries:  # `expert_actions` can add to those of `reset`
            info["retries"] = self._retries
        observation = deepcopy(self._observation)  # it is the previous one, if the step failed
        return observation, reward, terminated, truncated, info

    def render(self) -> Any:
        """The frames since the last `reset` or `render`."""
        frames, self._frames = self._frames, []
        return frames if self.render_mode else None

    def close(self) -> None:
        self._closed = True
        self._stop()

    def variation_count(self) -> int:
        if self._variation is not None:
            return 1
        for _ in range(1 + RETRIES):
            try:
                self._start()
                return int(self._call("variation_count"))
            except SimulatorError as fault:
                cause = fault
        raise _cannot_run(cause)

    def demonstrate(self, extra_views: int = 0) -> Episode | None:
        """Record RLBench's expert in the scene that `reset` left; None if it fails."""
        self._under_way = False
        if (fields := self._call("demonstrate", extra_views=extra_views)) is None:
            return None
        for views in fields["views"].values():
            self._check_images(views)
        fields["views"] = loaders_of(fields["views"])
        return Episode(source=f"a demo of {self._task}", task=self._task, **fields)

    def expert_actions(self) -> list[Array]:
        """The keyframes of a demo in the scene that `reset` left, which is then set up again."""
        demo = None
        while demo is None:
            try:
                if (demo := self.demonstrate()) is None:
                    raise SimulatorError("RLBench's expert cannot solve this scene")
            except SimulatorError as fault:
                self._spend_retry(fault)
            self._set_up_scene()
        return [demo.action(keyframe) for keyframe in demo.keyframes]

    def _set_up_scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        self._frames, self._steps, self._under_way = [], 0, False
        while True:
            launched = False
            try:
                self._start()
                launched = True
                info = self._observe("reset", attempt=self._retries, **self._scene)
            except SimulatorError as fault:
                broken = not launched or isinstance(fault, _BlankImageError)
                if broken and self._retries == RETRIES:
                    fault.retries = RETRIES
                    raise _cannot_run(fault) from fault
                self._spend_retry(fault)
            else:
                self._under_way = True
                return self._observation, info | {"retries": self._retries}

    def _spend_retry(self, fault: SimulatorError) -> None:
        """Raises the fault if this episode has none left."""
        if self._retries == RETRIES:
            fault.retries = RETRIES
            raise fault
        self._retries += 1

    def _observe(self, method: str, **arguments: Any) -> dict[str, Any]:
        observation, frames, info = self._call(method, **arguments)
        self._check_images(observation["cameras"])
        self._observation: dict[str, Any] = observation
        self._frames += frames
        return dict(info)

    def _check_images(self, views: dict[str, Any]) -> None:
        """An object can fill a camera's view. Only a broken renderer blanks those beside it too."""
        if not all(map(image_faults, views.values())):
            return
        views = views | self._call("side_views")
        if all(map(image_faults, views.values())):
            self._stop()
            camera, view = next(iter(views.items()))
            raise _BlankImageError(f"camera '{camera}' {' and '.join(image_faults(view))}")

    def _call(self, method: str, **arguments: Any) -> Any:
        """Any interruption ends the process, whose next answer could belong to this call."""
        fresh = self._process is None
        try:
            process = self._process = self._process or SimulatorProcess(self._timeout)
            if self._closed:  # checked last, as another thread may be closing us
                raise gymnasium.error.ClosedEnvironmentError("the environment is closed")
            if fresh:
                process.start()
            return process.call(method, **arguments)
        except BaseException:
            self._stop()
            raise

    def _start(self) -> None:
        if self._process is None:
            self._call("launch", **self._launch)

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()


def _cannot_run(fault: SimulatorError) -> InputError:
    return InputError(f"RLBench cannot run: {fault}. See {GUIDE}")


class _BlankImageError(SimulatorError):
    pass
