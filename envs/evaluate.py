"""Running a policy on a list of scenes, resumably."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from envs.expert import Expert, expert_demo
from envs.faults import scene_faults
from envs.resuming import check_same_policy
from envs.simulator import Simulator
from envs.workers import run_jobs
from maniegs.base.console import warn
from maniegs.base.errors import InputError, SimulatorError
from maniegs.base.files import claimed
from maniegs.evaluation.guard import Guarded
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.evaluation.moves import moves_of
from maniegs.evaluation.policies import IDENTITY, PolicyUnderTest
from maniegs.evaluation.results import append_episode, begin_results, self_assessment, video_name
from maniegs.evaluation.rollout import DEFAULT_RULES, Actor, Env, Rollout, Rules, roll_out
from maniegs.evaluation.scenes import Trial
from maniegs.evaluation.video import marked_frames, write_video


def evaluate_in(
    simulator: Simulator,
    trials: Sequence[Trial],
    policy: PolicyUnderTest | None,
    out: Path,
    rules: Rules = DEFAULT_RULES,
    *,
    workers: int = 1,
    video: bool = False,
    part: str = "1/1",
) -> None:
    """Add each trial's outcome to `out`, unless it is there. The expert acts for None."""
    by_task: dict[str, list[Trial]] = {}
    for trial in trials:
        by_task.setdefault(trial.task, []).append(trial)
    filming = simulator.cameras[0]
    cameras = policy.cameras if policy and policy.cameras else [filming]
    rendered = list(dict.fromkeys([*cameras, filming])) if video else cameras
    simulator.check(list(by_task), cameras)
    counts = {task: len(of_task) for task, of_task in by_task.items()}
    jobs = _part_of([(task, index) for task in counts for index in range(counts[task])], part)
    trained_on = policy.trained_on if policy else []
    run: dict[str, Any] = {
        "policy": policy.name if policy else "expert",
        **(policy.identity() if policy else dict.fromkeys(IDENTITY)),
        **simulator.describe(cameras, counts),
        "cameras": cameras,
        "until_done": rules.until_done,
        "keyframes": rules.keyframes,
        "tasks": list(by_task),
        "episodes": counts,
        "episodes_trained_on": warn_if_trained_on(trained_on, [t.fingerprint() for t in trials]),
        "scenes": "stored" if trials[0].demo else "drawn",
        "seeds": {task: [t.scene.seed for t in of_task] for task, of_task in by_task.items()},
    }
    named = {"other phrasings": rules.rephrase, "until done": rules.until_done}
    run["departures"] = [*run["departures"], *(name for name, asked in named.items() if asked)]

    def play(env: Env, task: str, index: int) -> dict[str, Any]:
        trial, retries = by_task[task][index], 0
        try:
            with ExitStack() as stack:
                actor: Actor
                if policy:
                    actor = Guarded(stack.enter_context(policy.borrow_actor()))
                stack.enter_context(scene_faults(env))
                if policy is None:  # unguarded, since its faults are the simulator's
                    demo, retries = (
                        (trial.demo, 0) if trial.demo else expert_demo(simulator, env, trial.scene)
                    )
                    actor = Expert(demo, rules.until_done)
                rollout = roll_out(env, actor, trial.scene.seed, trial.reset_options(), rules)
                rollout.info["retries"] = rollout.info.get("retries", 0) + retries
        except SimulatorError as fault:
            info = {"end": "simulator_fault", "detail": str(fault), "retries": fault.retries}
            rollout = Rollout([{"instruction": None, "cameras": {}}], [], [], info)
        if frames := marked_frames(rollout, filming):
            write_video(out / "videos" / video_name(task, index), frames)
        return {"task": task, "episode": index, **outcome(rollout, trial)}

    def finished(line: dict[str, Any]) -> None:
        append_episode(out, line)
        if line["end"] in ("simulator_fault", "policy_error"):
            warn(f"{line['task']}, episode {line['episode']} counts as failed: {line['detail']}")

    with claimed(out):
        results = begin_results(out, run)
        if policy:
            check_same_policy(policy, results, simulator, by_task)
        done = {(line["task"], line["episode"]) for line in results.episodes}
        run_jobs(
            [job for job in jobs if job not in done],
            lambda task: simulator.make(task, rendered, video),
            play,
            finished,
            workers=workers,
            title="Evaluating",
        )


def _part_of(jobs: list[tuple[str, int]], part: str) -> list[tuple[str, int]]:
    """Every N-th job, so that each part has its share of the slow tasks."""
    given = re.fullmatch("([0-9]+)/([0-9]+)", part)
    if not (given and 1 <= int(given[1]) <= int(given[2]) <= len(jobs)):
        raise InputError(f"--part must be I/N with 1 ≤ I ≤ N ≤ {len(jobs)}, not '{part}'")
    return jobs[int(given[1]) - 1 :: int(given[2])]


def outcome(rollout: Rollout, trial: Trial) -> dict[str, Any]:
    info, first = rollout.info, rollout.observations[0]
    differs = trial.differs_from_demo(first["cameras"])
    return {
        "variation": info.get("variation"),
        "instruction": first["instruction"],
        "success": rollout.success,
        "steps": len(rollout.actions),
        "end": info["end"],
        **({"solved_after": rollout.solved_after} if rollout.solved_after else {}),
        "detail": info.get("detail"),
        "retries": info.get("retries", 0),
        "seed": trial.scene.seed,
        "layout": info.get("layout"),
        "scene_differs": differs,
        **self_assessment(rollout.decisions),
        "moves": moves_of(rollout, None if differs else trial.demo),
    }
