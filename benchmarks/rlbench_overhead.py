"""The time of `eval expert` beside RLBench's own for the same keyframes, in one run.

    xvfb-run -a python benchmarks/rlbench_overhead.py DATA [TASKS [EPISODES]]

DATA is an RLBench dataset. The default tasks have short episodes, where our share is largest.
The planner is randomised and takes a third of the time, so the two sides take turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import chain, islice, repeat
from pathlib import Path

from envs.rlbench.installation import simulator_variables
from maniegs.evaluation.results import read_results

_BARE = "MANIEGS_BARE_RLBENCH"
_ROUNDS = 3


def replay_in_bare_rlbench(data: Path, tasks: list[str], episodes: int) -> None:
    """The protocol's loop, with no process boundary, checks or files. Prints its steps."""
    import numpy as np
    from pyrep.const import RenderMode
    from rlbench import Environment, ObservationConfig
    from rlbench.action_modes.action_mode import MoveArmThenGripper
    from rlbench.action_modes.arm_action_modes import EndEffectorPoseViaPlanning
    from rlbench.action_modes.gripper_action_modes import Discrete
    from rlbench.backend.exceptions import InvalidActionError
    from rlbench.backend.utils import task_file_to_task_class

    from maniegs.data.dataset import read_dataset

    config = ObservationConfig(gripper_joint_positions=True)
    config.set_all_high_dim(False)
    config.front_camera.rgb = config.front_camera.depth = True
    config.front_camera.render_mode = RenderMode.OPENGL
    actions = MoveArmThenGripper(EndEffectorPoseViaPlanning(), Discrete())
    rlbench, steps = Environment(actions, obs_config=config, headless=True), 0
    for name in tasks:
        task = rlbench.get_task(task_file_to_task_class(name))
        for demo in read_dataset(data, tasks=[name])[:episodes]:
            keys, (position, *spare) = np.split(np.asarray(demo.random_state), [624])
            np.random.set_state(
                ("MT19937", keys.astype("u4"), int(position), int(spare[0]), spare[1])
            )
            task.set_variation(demo.variation)
            task.reset()
            for keyframe in islice(chain(demo.keyframes, repeat(demo.keyframes[-1])), 25):
                steps += 1
                try:
                    if task.step(demo.action(keyframe))[2]:
                        break
                except InvalidActionError:
                    break
    print(steps, flush=True)
    os._exit(0)  # our side is killed, so this one should not pay for a shutdown


def timed(command: list[str], variables: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | variables, text=True)
    return time.perf_counter() - start, output


def time_ours(data: str, tasks: str, episodes: str) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as out:
        options = ["--data", data, "--tasks", tasks, "--episodes", episodes, "--out", out]
        command = [sys.executable, "-m", "run_agent", "eval", "expert", "--env", "rlbench"]
        seconds, _ = timed([*command, *options], {})
        return seconds, sum(line["steps"] for line in read_results(Path(out)).episodes)


def main(data: str, tasks: str = "open_drawer,reach_and_drag", episodes: str = "25") -> None:
    if _BARE in os.environ:
        replay_in_bare_rlbench(Path(data), tasks.split(","), int(episodes))
    their_total = our_total = 0.0
    for _ in range(_ROUNDS):
        theirs, output = timed([sys.executable, *sys.argv], simulator_variables() | {_BARE: "1"})
        ours, steps = time_ours(data, tasks, episodes)
        print(f"RLBench alone: {theirs:.1f} s, {output.split()[-1]} steps")
        print(f"eval expert:   {ours:.1f} s, {steps} steps", flush=True)
        their_total, our_total = their_total + theirs, our_total + ours
    print(f"ratio:         {our_total / their_total:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
