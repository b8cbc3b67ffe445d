"""Each wording in a test scene of its own, beside the plain sentence in the same scene."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from agents.agent import Agent
from agents.checkpoint import read_policies
from agents.policy import Choice, Policy
from benchmarks.wording.wordings import Wordings
from envs.evaluate import outcome
from envs.simulators import find_simulator
from envs.workers import run_jobs
from maniegs.evaluation.results import append_episode, begin_results
from maniegs.evaluation.rollout import Decision, Env, roll_out
from maniegs.evaluation.scenes import drawn_trials
from maniegs.perception.frame import Frame
from maniegs.reporting.report import write_up
from maniegs.training.checkpoint import read_checkpoint


@dataclass(frozen=True, eq=False)
class Overheard(Policy):
    told: list[str] = field(default_factory=list)

    def choose(self, frame: Frame, instruction: str, step: int) -> Choice:
        self.told.append(instruction)
        return super().choose(frame, instruction, step)


@dataclass
class Reworded:
    agent: Agent
    wordings: Wordings
    wording: str

    def reset(self) -> None:
        self.agent.reset()

    def decide(self, observation: Any) -> Decision:
        said = self.wordings.filled(self.wording, observation["instruction"])
        return self.agent.decide(observation | {"instruction": said})


def closed_loop(run: Path, wordings: Wordings, out: Path, seed: int) -> None:
    """Where the network is told the plain sentence itself, one episode counts for both."""
    simulator = find_simulator("rlbench", release_fix=True)
    checkpoint = read_checkpoint(run)
    policy = Overheard(**vars(read_policies(checkpoint, torch.device("cpu"))[0]))
    agent = Agent([policy])
    counts = {task: len(of_task) for task, of_task in wordings.wordings.items()}
    trials = {
        task: drawn_trials(simulator.scene_source, [task], count, seed, "test")
        for task, count in counts.items()
    }
    plan = {
        "checkpoint_sha256": checkpoint.sha256(),
        **simulator.describe(agent.cameras, counts),
        "episodes": counts,
        "seeds": {task: [each.scene.seed for each in trials[task]] for task in trials},
    }
    folders = [out / "plain", out / "reworded"]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    done = [{(e["task"], e["episode"]) for e in begin_results(f, plan).episodes} for f in folders]

    def play(env: Env, task: str, index: int) -> list[dict[str, Any]]:
        trial, wording = trials[task][index], wordings.wordings[task][index]
        rollout = roll_out(env, Reworded(agent, wordings, wording), trial.scene.seed)
        plain, told = rollout.observations[0]["instruction"], policy.told[-1]
        reworded = outcome(rollout, trial) | {"instruction": wordings.filled(wording, plain)}
        if told != plain:
            rollout = roll_out(env, agent, trial.scene.seed)
        lines = [outcome(rollout, trial), reworded | {"told": told, "shared": told == plain}]
        if told == plain:  # the doubts were about the wording
            lines[0] = {
                k: v for k, v in lines[0].items() if "confidence" not in k and k != "warnings"
            }
        return [{"task": task, "episode": index} | line for line in lines]

    def finished(lines: list[dict[str, Any]]) -> None:
        for folder, there, line in zip(folders, done, lines, strict=True):
            if (line["task"], line["episode"]) not in there:
                append_episode(folder, line)

    jobs = [(task, index) for task in counts for index in range(counts[task])]
    run_jobs(
        [job for job in jobs if job not in done[1]],
        lambda task: simulator.make(task, agent.cameras),
        play,
        finished,
        workers=1,
        title="Evaluating",
    )
    print(write_up(folders, "table"))
