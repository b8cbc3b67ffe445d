"""Recording Meta-World's expert. It runs twice, since only the keyframes need images."""

from dataclasses import replace

import numpy as np

from envs.metaworld.env import CONTROL_STEPS, MetaWorldEnv
from envs.metaworld.sawyer import PERIOD
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.keyframes.selection import select_keyframes
from maniegs.demos.contacts import contact_flags
from maniegs.demos.writing import episode_of

_AFTER_SUCCESS = 15  # steps: a demo that ended at the edge of success would teach a near miss
_HUMAN_FPS = 20  # at which the experts' steps have the pace that keyframes are found for


def record_demo(env: MetaWorldEnv, scene: SceneSeed) -> Episode | None:
    """None if the expert fails."""
    first, start = env.reset(seed=scene.seed)
    sawyer, commands = env.sawyer, []
    states, commanded, solved = [first], [sawyer.commanded], [False]
    while sawyer.steps < CONTROL_STEPS and sum(solved) < 2 * _AFTER_SUCCESS:
        commands.append(sawyer.expert_command())
        sawyer.step(*commands[-1])
        if any(solved) and not sawyer.solved:
            break
        states.append(first | sawyer.state())
        commanded.append(sawyer.commanded)
        solved.append(sawyer.solved)
    if not any(solved):
        return None
    last = solved.index(True) + sum(solved) // 2
    states, told = states[: last + 1], np.array(commanded[: last + 1])

    source = f"{scene.task}, seed {scene.seed}"
    poses, fingers = (
        np.array([s[k] for s in states]) for k in ("gripper_pose", "finger_positions")
    )
    opened = np.where(told[:, 7] < 0.5, 0.0, 1.0)
    keyframes, is_open = select_keyframes(source, poses, fingers, opened, _HUMAN_FPS)
    keyframes[-1] = last
    env.reset(seed=scene.seed)
    for frame, command in enumerate(commands[:last], 1):
        sawyer.step(*command)
        states[frame] = env.observe() if frame in keyframes else states[frame]
    episode = replace(
        episode_of(source, scene.task, states, start["instructions"], [0] * last, keyframes),
        scene=scene,
        gripper_open=is_open,
        times=PERIOD * np.arange(last + 1),
        commanded=told,
    )
    return replace(episode, ignore_collisions=contact_flags(episode))
