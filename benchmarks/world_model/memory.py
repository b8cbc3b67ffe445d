"""The same weights with and without `policy.memory`, in the same RLBench scenes.

python -m benchmarks.world_model.memory RUN OUT --tasks a,b [--episodes N]
"""

from dataclasses import replace
from pathlib import Path

import torch
import typer

from agents.acting.agent import load_for_evaluation
from agents.policy import Policy
from commands.evaluation import report
from envs.evaluate import evaluate_in
from envs.simulators import find_simulator
from maniegs.training.checkpoint import Checkpoint


class Remembering(Policy):
    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, device: torch.device) -> Policy:
        policy = Policy.from_checkpoint(checkpoint, device)
        settings = replace(policy.config.policy, memory=True)
        return replace(policy, config=replace(policy.config, policy=settings))


def main(run: Path, out: Path, tasks: str = typer.Option(), episodes: int = 10) -> None:
    simulator = find_simulator("rlbench", release_fix=True)
    trials = simulator.choose_trials(tasks, episodes, None, 0, "val")
    for name, kind in (("without", Policy), ("with", Remembering)):
        policy = load_for_evaluation(run, "cpu", kind)
        evaluate_in(simulator, trials, replace(policy, method=name), out / name)
    report([out / "without", out / "with"])


if __name__ == "__main__":
    typer.run(main)
