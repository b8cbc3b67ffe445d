"""Recording RLBench's expert, with images only where training looks: the start and keyframes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from rlbench.backend.exceptions import DemoError

from maniegs.data.observation import View
from maniegs.data.rlbench.keyframes import may_become_keyframe
from maniegs.data.rlbench.state import robot_state


def record_demo(scene: Any, look: Callable[[], dict[str, View]]) -> dict[str, Any] | None:
    """An episode's state, and its "views" by frame; None if the expert fails."""
    scene.pyrep.step()  # as RLBench does before a demo's first frame
    frames, views = [scene.get_observation()], {0: look()}

    def note(obs: Any, **_: Any) -> None:  # ManiGaussian's copy passes the scene too, by keyword
        frames.append(obs)
        opened = np.array([frame.gripper_open for frame in frames])
        if may_become_keyframe(opened, np.array([frame.joint_velocities for frame in frames])):
            views[len(frames) - 1] = look()

    try:
        scene.get_demo(record=False, callable_each_step=note)
    except DemoError:
        return None
    views[len(frames) - 1] = look()
    state = robot_state(frames)
    return state | {"views": {frame: views[frame] for frame in (0, *state["keyframes"])}}
