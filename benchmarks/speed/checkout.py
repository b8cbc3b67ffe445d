"""One checkout's commands, each timed from its start, with an empty cache."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from envs.tabletop.env import TabletopEnv
from maniegs.evaluation.rollout import Decision, roll_out
from maniegs.evaluation.scenes import scene_seed
from maniegs.serving.client import served_policy


@dataclass(frozen=True)
class Service:
    """How a served policy did on the tabletop."""

    start: float  # seconds from the command to the first action
    actions: list[float]  # seconds for each, with the round trip
    gigabytes: float  # at the peak
    success: float  # at any step


class _Timed:
    def __init__(self, actor: Any) -> None:
        self._actor, self.reset, self.act = actor, actor.reset, actor.act
        self.seconds: list[float] = []

    def decide(self, observation: Any) -> Decision:
        start, decision = time.perf_counter(), self._actor.decide(observation)
        self.seconds.append(time.perf_counter() - start)
        return decision


@dataclass(frozen=True)
class Checkout:
    root: Path
    folder: Path  # for its data and runs

    def collect(self, name: str, tasks: Sequence[str], demos: int) -> None:
        """In its own format."""
        options = ["--tasks", ",".join(tasks), "--episodes", str(demos), "--workers", "2"]
        self._run("collect", "--out", self.folder / "data" / name, *options)

    def train(self, name: str, *options: str | Path) -> float:
        data, run = self.folder / "data" / name, self.folder / name
        return self._run("train", "--device", "cpu", "--data", data, "--out", run, *options)

    def serve(self, name: str, tasks: Sequence[str], episodes: int, seed: int) -> Service:
        """Every checkout meets the same scenes, in today's simulator."""
        command = self._command("serve", self.folder / name, "--device", "cpu", "--port", "0")
        start = time.perf_counter()
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=self._env()
        ) as server:
            try:
                address = next(m[0] for line in server.stderr if (m := re.search(r"ws:\S+", line)))
                Thread(target=server.stderr.read, daemon=True).start()
                policy = served_policy(address)
                ready, solved = time.perf_counter() - start, []
                with policy.borrow_actor() as actor:
                    timed = _Timed(actor)
                    for task in tasks:
                        with TabletopEnv(task, policy.cameras) as env:
                            seeds = (scene_seed("test", seed, task, n) for n in range(episodes))
                            solved += [roll_out(env, timed, each).success for each in seeds]
                status = Path(f"/proc/{server.pid}/status").read_text()
            finally:
                server.kill()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e9
        return Service(ready + timed.seconds[0], timed.seconds, peak, sum(solved) / len(solved))

    def _run(self, *arguments: str | Path) -> float:
        start = time.perf_counter()
        subprocess.run(self._command(*arguments), env=self._env(), stdout=sys.stderr, check=True)
        return time.perf_counter() - start

    def _command(self, *arguments: str | Path) -> list[str | Path]:
        return [sys.executable, self.root / "run_agent.py", *arguments]

    def _env(self) -> dict[str, str]:
        self.folder.mkdir(exist_ok=True)
        return os.environ | {"MANIEGS_CACHE": tempfile.mkdtemp(dir=self.folder)}
