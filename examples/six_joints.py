"""From a six-joint arm's logs to its actions. MuJoCo stands in for the arm and its camera.

    python examples/six_joints.py runs/six_joints [KEY=VALUE]...

The arm logs only its joints, in degrees, beside a folder of images. Its URDF does the rest.
"""

import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image
from scipy.optimize import least_squares
from scipy.spatial.transform import RigidTransform, Rotation

from agents import load_agent

URDF, CONFIG, RIG = (Path(__file__).with_suffix(end) for end in (".urdf", ".yaml", ".rig.yaml"))
CAMERA = RigidTransform.from_components(
    [1.1, 0, 0.6], Rotation.from_euler("xyz", [-132, 0, 90], degrees=True)
)
INTRINSICS = np.array([[100.0, 0, 47.5], [0, 100, 35.5], [0, 0, 1]])
TOOL = RigidTransform.from_translation([0, 0, 0.15])
HOME = np.radians([-15, 0, 95, -5, -90, 0])
PAINT, RADIUS = {"red": [1, 0, 0, 1], "blue": [0, 0, 1, 1]}, 0.035


class Cell:
    """The arm on a table, with two balls of which one is named."""

    def __init__(self, rng: np.random.Generator) -> None:
        spec = mujoco.MjSpec.from_file(str(URDF))
        spec.compiler.fusestatic = False
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], rgba=[0.7] * 4)
        named = rng.choice(list(PAINT))
        for colour, side in zip(PAINT, rng.permutation([-1, 1]), strict=True):
            place = np.array([rng.uniform(0.4, 0.65), side * rng.uniform(0.05, 0.2), RADIUS])
            spec.worldbody.add_geom(size=[RADIUS] * 3, pos=place, rgba=PAINT[colour])
            if colour == named:
                self.top, self.instruction = (
                    place + np.array([0, 0, RADIUS]),
                    f"touch the {named} ball",
                )
        self.data = mujoco.MjData(spec.compile())
        self.set_joints(HOME)

    def set_joints(self, joints: np.ndarray) -> RigidTransform:
        """Returns the fingertips' pose."""
        self.data.qpos = joints
        mujoco.mj_kinematics(self.data.model, self.data)
        flange = self.data.body("flange")
        turn = Rotation.from_quat(flange.xquat, scalar_first=True)
        self.tip = RigidTransform.from_components(flange.xpos.copy(), turn) * TOOL
        return self.tip

    def move_to(self, position: np.ndarray, rotation: Rotation) -> None:
        target = RigidTransform.from_components(position, rotation).inv()
        solved = least_squares(lambda q: (target * self.set_joints(q)).as_exp_coords(), HOME)
        self.set_joints(solved.x)

    def photograph(self) -> tuple[np.ndarray, np.ndarray]:
        v, u = np.mgrid[:72, :96]
        rays = np.stack([u, v, np.ones_like(u)], -1).reshape(-1, 3) @ np.linalg.inv(INTRINSICS).T
        model, count = self.data.model, len(rays)
        hit, depth = np.empty(count, np.int32), np.empty(count)
        directions = CAMERA.rotation.apply(rays).ravel()
        mujoco.mj_multiRay(
            model,
            self.data,
            CAMERA.translation,
            directions,
            None,
            1,
            -1,
            hit,
            depth,
            None,
            count,
            9,
        )
        rgb = (255 * model.geom_rgba[hit, :3]).astype(np.uint8)
        return rgb.reshape(72, 96, 3), depth.clip(0).reshape(72, 96)

    def observe(self) -> dict[str, object]:
        rgb, depth = self.photograph()
        calibration = {"intrinsics": INTRINSICS, "camera_to_world": CAMERA.as_matrix()}
        return {
            "cameras": {"front": {"rgb": rgb, "depth": depth, **calibration}},
            "gripper_pose": np.append(self.tip.translation, self.tip.rotation.as_quat()),
            "base_pose": np.array([0, 0, 0, 0, 0, 0, 1.0]),
            "gripper_open": 0.0,
            "finger_positions": np.zeros(2),
            "joint_positions": self.data.qpos.copy(),
            "instruction": self.instruction,
        }


def teleoperate(cell: Cell, folder: Path, rng: np.random.Generator) -> None:
    """Log a shaky move to the ball's top, at 10 frames a second."""
    cell.move_to(cell.top, cell.tip.rotation)
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["q1,q2,q3,q4,q5,q6,instruction"]
    for frame, joints in enumerate(np.linspace(HOME, cell.data.qpos, 12)):
        cell.set_joints(joints + rng.normal(0, 0.002, 6))
        rgb, depth = cell.photograph()
        Image.fromarray(rgb).save(folder / f"rgb_{frame}.png")
        Image.fromarray(np.round(1000 * depth).astype(np.uint16)).save(
            folder / f"depth_{frame}.png"
        )
        rows.append(",".join([*map(str, np.degrees(cell.data.qpos)), cell.instruction]))
    (folder / "log.csv").write_text("\n".join(rows))


def maniegs(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "run_agent", *map(str, arguments)], check=True)


def main(out: Path, overrides: list[str], demos: int = 20, trials: int = 20) -> None:
    rng = np.random.default_rng(0)
    for number in range(demos):
        teleoperate(Cell(rng), out / f"logs/take{number}", rng)
    maniegs("import", out / "logs", "--rig", RIG, "--out", out / "data")
    settings = ["--config", CONFIG, f"scene.arm={URDF}#flange", *overrides]
    maniegs("train", "--data", out / "data", "--out", out / "train", *settings)

    agent, misses = load_agent(out / "train"), []
    for cell in (Cell(rng) for _ in range(trials)):
        agent.reset()
        action = agent.act(cell.observe())
        cell.move_to(action[:3], Rotation.from_quat(action[3:7]))
        misses.append(1000 * np.linalg.norm(cell.tip.translation - cell.top))
    print(
        f"Misses in {trials} new scenes: {np.median(misses):.0f} mm, at most {max(misses):.0f} mm"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
