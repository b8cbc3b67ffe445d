"""How many of the expert's keyframes are found in simulated teleoperation, and if they replay.

python -m benchmarks.teleoperation [EPISODES_A_TASK]
"""

import sys
from collections import Counter
from itertools import product

import numpy as np

from benchmarks.teleoperation.measures import found_actions, matches, replays
from benchmarks.teleoperation.person import Person, demonstrate
from envs.tabletop.tasks import PAPER_TASKS
from maniegs.base.tables import format_table
from maniegs.evaluation.scenes import scene_seed

PEOPLE = {
    "usual": Person(),
    "slow and shaky": Person(fps=30, tremor=0.004, pace=0.5),
    "hasty": Person(fps=10, pace=1.5, rounding=1),
}


def measure(person, episodes):
    counts = Counter()
    for task, index in product(PAPER_TASKS, range(episodes)):
        seed = scene_seed("test", 0, task, index, 0)
        demo = demonstrate(task, seed, person)
        if not demo.success:  # a person would record it again
            continue
        # Without images no push can be seen, so every motion is replayed straight.
        actions = found_actions(demo.stream, person.fps, [True] * (len(demo.stream) - 1))
        found = matches(actions[:, :8], demo.expert)
        counts.update(demos=1, true=len(demo.expert), found=found, extra=len(actions) - found)
        counts.update(replayed=int(replays(task, seed, actions)))
        poses = np.array([seen["gripper_pose"] for seen in demo.stream])
        counts.update(passed=matches(poses, demo.expert[:, :7]))
    shares = [
        f"{counts[name]} ({100 * counts[name] / counts['true']:.1f} %)"
        for name in ("passed", "found", "extra")
    ]
    return [counts["demos"], counts["true"], *shares, counts["replayed"]]


if __name__ == "__main__":
    episodes = int(sys.argv[1]) if sys.argv[1:] else 10
    rows = [[name, *measure(person, episodes)] for name, person in PEOPLE.items()]
    header = ["person", "demos", "keyframes", "path passes", "found", "extra", "replay"]
    print(format_table(header, rows))
