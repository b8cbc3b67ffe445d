"""Running a policy on a list of scenes, resumably."""

from collections.abc import Sequence
from pathlib import Path

from envs.simulators import Expert, Simulator
from maniegs.console import track
from maniegs.data.episode import SceneSeed
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.evaluation.results import append_episode, begin_results
from maniegs.evaluation.rollout import Contestant, roll_out
from maniegs.files import claimed


def evaluate_in(
    simulator: Simulator, scenes: Sequence[SceneSeed], contestant: Contestant | None, out: Path
) -> None:
    """Add each scene's outcome to `out`, unless it is there. The expert acts for None."""
    seeds: dict[str, list[int]] = {}
    for scene in scenes:
        seeds.setdefault(scene.task, []).append(scene.seed)
    cameras = contestant.cameras if contestant else list(simulator.cameras[:1])
    trained_on = contestant.trained_on if contestant else []
    run = {
        "policy": contestant.name if contestant else "expert",
        "checkpoint_sha256": contestant.sha256 if contestant else None,
        **simulator.describe(),
        "cameras": cameras,
        "tasks": list(seeds),
        "episodes": {task: len(of_task) for task, of_task in seeds.items()},
        "episodes_trained_on": warn_if_trained_on(trained_on, [s.fingerprint() for s in scenes]),
        "seeds": seeds,
    }
    with claimed(out):
        done = {(line["task"], line["episode"]) for line in begin_results(out, run).episodes}
        for task, of_task in seeds.items():
            remaining = [index for index in range(len(of_task)) if (task, index) not in done]
            with simulator.make(task, cameras) as env:
                actor = contestant.actor if contestant else Expert(env)
                for index in track(remaining, f"Evaluating {task}"):
                    rollout = roll_out(env, actor, of_task[index])
                    line = {
                        "task": task,
                        "episode": index,
                        "variation": rollout.variation,
                        "instruction": rollout.instructions[0],
                        "success": rollout.success,
                        "steps": len(rollout.actions),
                        "end": rollout.end,
                        "seed": of_task[index],
                    }
                    append_episode(out, line)
