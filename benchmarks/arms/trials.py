"""One run on a simulated arm, as it should go or with a fault."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np

from benchmarks.arms.cell import RATE, Cell, Layout
from benchmarks.arms.model import OBSTACLE
from benchmarks.arms.teleoperation import SENTENCE, home_of
from maniegs.control.driver import Driver
from maniegs.control.journal import Journal
from maniegs.control.running import Care, carry_out
from maniegs.control.stopping import Stop
from maniegs.demos.importing.state import Setup
from maniegs.evaluation.policies import PolicyUnderTest
from maniegs.serving.client import served_policy

FAULTS = ("blocked arm", "frozen camera", "killed server")

_MOVING, _STANDING = 0.04, 0.01  # metres a second


class Outcome(NamedTuple):
    stop: Stop
    seconds: float
    newtons: float


def run_once(
    cell: Cell, policy: PolicyUnderTest, folder: Path, rng: np.random.Generator, robot: Any = None
) -> Stop:
    """In a new scene. A `robot` may stand between the driver and the cell."""
    cell.reset(Layout.drawn(rng), np.append(home_of(cell), np.radians(30))[: cell.model.nu])
    driver = Driver(robot or cell, Setup.of(folder / "rig.yaml"))
    journal = Journal(folder / "runs", policy, SENTENCE)
    assert policy.envelope
    with policy.borrow_actor() as actor:
        stop = carry_out(SENTENCE, actor, policy.envelope, driver, journal, Care())
    journal.close(stop, driver)
    journal.judge(stop, stop.end == "done" and cell.is_solved)
    return stop


def stop_once(cell: Cell, fault: str, folder: Path, rng: np.random.Generator) -> Outcome:
    with _served(folder / "policy") as (server, address):
        robot = Faulty(cell, fault, server)
        stop = run_once(cell, served_policy(address), folder, rng, robot)
    return Outcome(stop, robot.seconds_to_stand(), robot.newtons)


class Faulty:
    """The cell, with a fault that strikes once the hand is on its way down."""

    def __init__(
        self, cell: Cell, fault: str, server: "subprocess.Popen[str] | None" = None
    ) -> None:
        self._cell, self._fault, self._server = cell, fault, server
        self.send_action, self.observation_features = cell.send_action, cell.observation_features
        self.newtons, self._began, self._is_armed = 0.0, None, False
        self._frozen: dict[str, Any] = {}
        self._tips = [np.zeros(3)] * 2

    def get_observation(self) -> dict[str, Any]:
        cell, seen = self._cell, self._cell.get_observation()
        tip = (cell.arm.frames(cell.data.qpos[: len(cell.arm.driven)])[-1] @ cell.tool)[:3, 3]
        self._tips.append(tip)
        if (
            not self._is_armed
            and len(self._tips) > 8
            and (self._tips[-2] - tip)[2] * RATE > _MOVING
        ):
            self._is_armed = True
            self._strike(seen, tip)
        if force := self._force():
            self.newtons = max(self.newtons, force)
            self._began = self._began or cell.data.time - 1 / RATE
        return seen | self._frozen

    def seconds_to_stand(self) -> float:
        assert self._began, "the fault never struck"
        while np.linalg.norm(self._tips[-1] - self._tips[-2]) * RATE > _STANDING:
            self.get_observation()
        return float(self._cell.data.time - self._began)

    def _strike(self, seen: dict[str, Any], tip: np.ndarray) -> None:
        if self._fault == "blocked arm":  # a plate that no camera sees
            self._cell.data.mocap_pos[0] = tip - [0, 0, 0.026]
            return
        self._began = self._cell.data.time
        if self._fault == "frozen camera":
            self._frozen = {name: value for name, value in seen.items() if "front" in name}
        elif self._server:
            self._server.kill()
            self._server.wait()

    def _force(self) -> float:
        model, data, total, wrench = self._cell.model, self._cell.data, 0.0, np.zeros(6)
        for number, contact in enumerate(data.contact):
            bodies = {model.body(model.geom_bodyid[geom]).name for geom in contact.geom}
            if OBSTACLE in bodies and not bodies & {"cube", "tray"}:
                mujoco.mj_contactForce(model, data, number, wrench)
                total += wrench[0]
        return total


@contextmanager
def _served(run: Path) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    command = [sys.executable, "-m", "run_agent", "serve", str(run), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield (
                server,
                next(found[0] for line in server.stderr if (found := re.search(r"ws://\S+", line))),
            )
        finally:
            server.kill()
