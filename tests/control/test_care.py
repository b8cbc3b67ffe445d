"""What `run` does to a robot, which here is a point that lags its commands."""

import subprocess
import sys

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from maniegs.base.errors import InputError
from maniegs.control.driver import Driver
from maniegs.control.journal import Journal
from maniegs.control.running import Care, carry_out
from maniegs.data.observation import holding_action
from maniegs.demos.importing.rig import POSE_FORMATS
from maniegs.demos.importing.state import Setup
from maniegs.evaluation.guard import UnreachableError
from maniegs.evaluation.policies import Envelope, PolicyUnderTest
from maniegs.evaluation.rollout import Decision
from maniegs.geometry.poses import rigid_matrix

FPS, LEAD = 30, 0.005
ENVELOPE = Envelope([0, -0.5, 0], [1, 0.5, 0.5], LEAD)
RIG = {
    "fps": FPS,
    "gripper": {"values": "tcp", "format": "xyz_xyzw", "length_unit": "mm"},
    "fingers": {"values": "grip", "closed": 255, "open": 0, "width": 0.08},
    "cameras": [
        {
            "name": "front",
            "rgb": "rgb",
            "depth": "depth",
            "depth_unit": "m",
            "intrinsics": [16, 16, 7.5, 7.5],
            "pose": {"values": [0.4, 0, 1, 1, 0, 0, 0], "format": "xyz_xyzw"},
        }
    ],
}


class Point:
    """It holds something, and can go no lower than `floor`. `fault` changes its readings."""

    def __init__(self, tcp=(400, 0, 200, 1, 0, 0, 0), floor=-np.inf, fault=None):
        self.tcp, self.floor, self.fault = np.array(tcp, float), floor, fault
        self.told, self.rng = [{"tcp": self.tcp, "grip": 255}], np.random.default_rng(0)
        self.since_fault = 0  # readings

    def send_action(self, action):
        self.told.append(action)

    def get_observation(self):
        self.tcp = self.tcp + 0.7 * (self.told[-1]["tcp"] - self.tcp)
        self.tcp[2] = max(self.tcp[2], self.floor)
        rgb, depth = (
            self.rng.integers(0, 255, (16, 16, 3), np.uint8),
            self.rng.uniform(1, 1.2, (16, 16)),
        )
        seen = {"tcp": self.tcp, "grip": 150, "rgb": rgb, "depth": depth}
        self.since_fault += bool(self.tcp[2] <= self.floor or (self.fault and self.tcp[2] < 180))
        return self.fault(seen) if self.fault and self.since_fault else seen


class Lowering:
    """It asks for one descent in a tenth of a second, and is then done."""

    cameras = ("front",)

    def __init__(self, metres=0.1, **decision):
        self.metres, self.decision, self.has_moved = metres, decision, False

    def reset(self):
        pass

    def decide(self, observation):
        action = holding_action(observation)
        if self.has_moved:
            return Decision(action, 1.0, [], "done")
        start, action[7], self.has_moved = [0, *action[:7], 0], 0, True
        action[2] -= self.metres
        path = np.array([start, [0.1, *action[:8]]])
        return Decision(
            **{"action": action, "confidence": 1.0, "warnings": [], "path": path} | self.decision
        )


def driver_of(robot, folder, **changes):
    (folder / "rig.yaml").write_text(yaml.safe_dump(RIG | changes))
    return Driver(robot, Setup.of(folder / "rig.yaml"))


def carried_out(robot, actor, folder):
    driver, journal = (
        driver_of(robot, folder),
        Journal(folder / "o", PolicyUnderTest(None, "p", []), "go"),
    )
    stop = carry_out("go", actor, ENVELOPE, driver, journal, Care())
    journal.close(stop, driver)
    return stop


def heights(robot):
    return np.array([each["tcp"][2] for each in robot.told]) / 1000


def test_a_hasty_path_is_slowed_to_the_limit_and_ends_at_its_target(tmp_path):
    assert carried_out(robot := Point(), Lowering(), tmp_path).end == "done"
    assert robot.tcp[2] == pytest.approx(100, abs=0.5)
    assert np.abs(np.diff(heights(robot))).max() * FPS <= Care().speed + 1e-6


def test_a_blocked_arm_presses_no_further_than_the_demos_and_is_let_off(tmp_path):
    stop = carried_out(robot := Point(floor=160), Lowering(), tmp_path)
    assert (stop.end, "blocked" in stop.cause) == ("stalled", True)
    assert robot.since_fault / FPS <= 0.3
    assert 0.160 - heights(robot)[-4:].min() < 2 * LEAD
    assert heights(robot)[-1] == pytest.approx(0.160)


def raising(error):
    def fault(seen):
        raise error

    return fault


@pytest.mark.parametrize(
    ("fault", "end", "cause"),
    [
        (lambda seen: seen | {"depth": np.full((16, 16), 1.1)}, "stale_reading", "camera 'front'"),
        (lambda seen: seen | {"rgb": None}, "missing_reading", "no image"),
        (lambda seen: seen | {"tcp": seen["tcp"] * np.nan}, "missing_reading", "gripper"),
        (raising(OSError("the port is gone")), "driver_error", "the port is gone"),
        (raising(KeyboardInterrupt()), "interrupted", "interrupted"),
    ],
)
def test_a_fault_on_the_way_stops_the_arm_with_its_grip_and_keeps_the_run(
    fault, end, cause, tmp_path
):
    stop = carried_out(robot := Point(fault=fault), Lowering(0.18), tmp_path)
    assert (stop.end, cause in stop.cause) == (end, True), stop.cause
    assert robot.since_fault / FPS <= 0.3
    assert robot.told[-1]["grip"] == 255
    assert heights(robot)[-1] > 0.11
    assert list(tmp_path.rglob("episode.h5"))


def test_a_lost_policy_stops_the_arm_on_its_way(tmp_path):
    def check_connection():
        if robot.tcp[2] < 180:
            raise UnreachableError("the server is gone")

    robot, actor = Point(), Lowering()
    actor.check_connection = check_connection
    assert carried_out(robot, actor, tmp_path).end == "lost_connection"
    assert heights(robot).min() > 0.16


@pytest.mark.parametrize(
    ("actor", "end"),
    [
        (Lowering(0.25), "outside_workspace"),
        (Lowering(status="hold", warnings=["No."]), "held"),
        (Lowering(needs_planner=True), "no_path"),
        (Lowering(action=np.full(9, np.nan)), "policy_error"),
    ],
)
def test_what_must_not_be_followed_is_never_begun(actor, end, tmp_path):
    assert carried_out(robot := Point(), actor, tmp_path).end == end
    assert len(robot.told) == 1


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("form", sorted(set(POSE_FORMATS) - {"tf"}))
def test_a_command_that_is_read_back_is_the_pose_that_was_meant(form, inverted, tmp_path):
    start = {"xyz_xyzw": [0] * 6 + [1], "xyz_wxyz": [0, 0, 0, 1, 0, 0, 0]}.get(form, [0] * 6)
    robot = Point(np.eye(4).ravel() if "matrix" in form else start)
    gripper = {"values": "tcp", "format": form, "length_unit": "cm", "angle_unit": "deg"}
    tool = {"values": [0.01, 0, 0.1, 0, 0, 0.7], "format": "xyz_rpy"}
    driver = driver_of(robot, tmp_path, gripper=gripper | {"inverted": inverted}, tool=tool)
    pose = rigid_matrix(Rotation.from_rotvec([2, 0.4, -0.3]).as_matrix(), np.array([0.4, 0.1, 0.2]))
    driver.send(pose, None, 0.2)
    robot.tcp = robot.told[-1]["tcp"]
    np.testing.assert_allclose(driver.read().pose, pose, atol=1e-9)
    assert robot.told[-1]["grip"] == pytest.approx(204)


def test_a_robot_without_the_methods_is_named(tmp_path):
    with pytest.raises(InputError, match="has no get_observation and no send_action"):
        driver_of(object(), tmp_path)


def test_the_robots_side_needs_no_torch():
    modules = "control.running", "control.replay", "calibration.calibrating", "serving.client"
    imports = ", ".join(
        ["sys", "run_agent", "commands.policies", *(f"maniegs.{m}" for m in modules)]
    )
    subprocess.run(
        [sys.executable, "-c", f"import {imports}; sys.exit('torch' in sys.modules)"], check=True
    )
