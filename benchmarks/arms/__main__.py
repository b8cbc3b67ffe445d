"""Calibrating, running and stopping a simulated arm.

python -m benchmarks.arms calibration URDF JOINTS FOLDER [--on-wrist]
python -m benchmarks.arms closed-loop URDF JOINTS FOLDER
python -m benchmarks.arms stops URDF JOINTS FOLDER      after closed-loop, in its folder
"""

import shutil
from pathlib import Path

import numpy as np
import typer

from agents.loading import load_for_evaluation
from benchmarks.arms.cell import Cell
from benchmarks.arms.route import camera_in, maniegs, misplace, write_rig
from benchmarks.arms.teleoperation import record
from benchmarks.arms.trials import FAULTS, run_once, stop_once
from maniegs.calibration.calibrating import calibrate
from maniegs.geometry.poses import transform_points, turn_between
from maniegs.reporting.intervals import wilson_interval

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, help=__doc__)


@app.command()
def calibration(
    urdf: Path, joints: int, folder: Path, on_wrist: bool = False, trials: int = 3, seed: int = 0
) -> None:
    """Each trial has five demos of its own, and a guess that is 20 cm and 20 degrees off."""
    cell, rng = Cell(urdf, joints, on_wrist), np.random.default_rng(seed)
    for trial in range(trials):
        shutil.rmtree(own := folder / str(trial), ignore_errors=True)
        record(cell, own / "demos", 5, int(rng.integers(2**32)), tilt=0.25 if on_wrist else 0.06)
        write_rig(cell, urdf, own, "gripper" if on_wrist else "world")
        mount = cell.arm.frames(cell.data.qpos[:joints])[-1] if on_wrist else np.eye(4)
        misplace(own / "rig.yaml", np.linalg.inv(mount) @ cell.camera, 0.2, 20, rng)
        calibrate(own / "demos", own / "rig.yaml", own)
        found = mount @ camera_in(own / "rig.yaml")
        places = np.array([cell.data.body(name).xpos for name in ("cube", "tray")])
        seen = transform_points(found @ np.linalg.inv(cell.camera), places)
        metres, turn = np.linalg.norm(seen - places, axis=1).max(), turn_between(found, cell.camera)
        print(f"trial {trial}: {1000 * metres:.2f} mm at the objects, {np.degrees(turn):.3f}°")


@app.command()
def closed_loop(urdf: Path, joints: int, folder: Path, episodes: int = 30, seed: int = 0) -> None:
    """From ten demos with no calibration. An episode counts if the policy ends it, rightly."""
    cell = Cell(urdf, joints)
    if not (folder / "rig.yaml").exists():
        record(cell, folder / "demos", 10, 0)
        print(f"The rig's draft took {write_rig(cell, urdf, folder)} values")
        maniegs(folder, "calibrate", "demos", "--rig", "rig.yaml")
    maniegs(folder, "import", "demos", "--rig", "rig.yaml", "--out", "data")
    maniegs(folder, "train", "--config", "data/robot.yaml", "--data", "data", "--out", "policy")
    policy, solved = load_for_evaluation(folder / "policy", "cpu"), 0
    for episode in range(episodes):
        stop = run_once(cell, policy, folder, np.random.default_rng([1 + seed, episode]))
        solved += stop.end == "done" and cell.is_solved
        print(f"episode {episode}: {stop.cause}; solved: {cell.is_solved}", flush=True)
    low, high = wilson_interval(solved / episodes, episodes)
    print(f"{solved} of {episodes}, {100 * low:.0f} to {100 * high:.0f} %")


@app.command()
def stops(urdf: Path, joints: int, folder: Path, trials: int = 5) -> None:
    """Seconds of the simulation, from a fault until the arm stands and the run has ended."""
    cell = Cell(urdf, joints)
    for fault in FAULTS:
        outcomes = [stop_once(cell, fault, folder, np.random.default_rng(n)) for n in range(trials)]
        seconds = [each.seconds for each in outcomes]
        force = max(each.newtons for each in outcomes)
        print(f"{fault}: {min(seconds):.2f} to {max(seconds):.2f} s, {force:.0f} N at most")
        print(*{f"  {each.stop.cause}" for each in outcomes}, sep="\n")


if __name__ == "__main__":
    app()
