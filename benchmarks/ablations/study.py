"""Training and evaluating the rows. Each call resumes, or finds its work done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from agents.checkpoint import read_policies
from agents.config import load_config
from agents.learning.episodes import read_demos
from agents.learning.train import train
from agents.loading import load_for_evaluation
from benchmarks.ablations import dynamics
from benchmarks.ablations.recorded import ERRORS, step_errors
from benchmarks.ablations.rows import DISTURBANCES, RLBENCH
from envs.collect import collect
from envs.evaluate import evaluate_in
from envs.simulators import find_simulator
from envs.tabletop.cameras import CAMERAS
from maniegs.base.devices import choose_device
from maniegs.base.errors import InputError
from maniegs.data.dataset import read_dataset
from maniegs.evaluation.rollout import Rules
from maniegs.training.checkpoint import read_checkpoint

_SHIPPED = Path(__file__).parents[2] / "checkpoints/rlbench-cpu"
_KEYFRAMES = Rules(keyframes=True)  # the rows differ in their networks alone
_CURVE_POINTS = 6
_TABLETOP_DEMOS = 20


@dataclass(frozen=True)
class Study:
    out: Path
    data: Path
    val: Path
    overrides: Sequence[str]
    episodes: int
    tabletop_tasks: str | None
    tabletop_episodes: int
    device: str | None

    def rlbench(self, name: str) -> None:
        row, episodes = RLBENCH[name], read_dataset(self.data, quiet=True)
        if name == "sh0" and (poor := [e for e in episodes if len(e.cameras_at(0)) < 5]):
            raise InputError(f"{poor[0].source}: the row sh0 needs four views beside the input")
        run = _SHIPPED
        if row.preset:
            init = self.dynamics("dynamics") if row.pretrained else None
            run = self.out / "rlbench" / name
            self._train(row.preset, self.data, run, init=init)
        if row.preset and not (run / ERRORS).exists():
            network = read_policies(read_checkpoint(run), choose_device(self.device))[0]
            np.save(run / ERRORS, step_errors(network, read_demos(self.val)))
        policy = load_for_evaluation(run, self.device)
        simulator = find_simulator("rlbench", release_fix=True)
        tasks = ",".join(dict.fromkeys(episode.task for episode in episodes))
        # These figures choose between designs, so they must not see the test scenes.
        trials = simulator.choose_trials(tasks, self.episodes, None, 0, "val")
        evaluate_in(simulator, trials, policy, self.out / "rlbench" / name / "eval", _KEYFRAMES)

    def dynamics(self, name: str) -> Path:
        every = max(1, load_config("ablations/full", self.overrides).train.steps // _CURVE_POINTS)
        study = replace(self, overrides=[*self.overrides, f"train.validate_every={every}"])
        return study._train(
            name, self.data, self.out / name, self.val, validator=dynamics.validator
        )

    def tabletop(self, name: str) -> None:
        simulator, run = find_simulator("tabletop"), self.out / "tabletop" / name
        tasks = simulator.choose_tasks(self.tabletop_tasks)
        collect(simulator, tasks, _TABLETOP_DEMOS, run / "data", cameras=tuple(CAMERAS))
        policy = load_for_evaluation(self._train(name, run / "data", run), self.device)
        for disturbance, (_, options) in DISTURBANCES.items():
            simulator = find_simulator("tabletop", **options)
            trials = simulator.choose_trials(
                self.tabletop_tasks, self.tabletop_episodes, None, 0, "val"
            )
            evaluate_in(simulator, trials, policy, run / disturbance, _KEYFRAMES)

    def _train(
        self, preset: str, data: Path, run: Path, val: Path | None = None, **options: Any
    ) -> Path:
        config = load_config(f"ablations/{preset}", self.overrides)
        return train(config, data, run, val, choose_device(self.device), **options)
