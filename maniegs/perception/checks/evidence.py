"""Whether the parts of an observation agree: joints, gripper, depth and table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.box import Box
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base, world_to_base
from maniegs.perception.config import SceneConfig
from maniegs.perception.table import LARGE, WRIST, Table, find_table, level_pixel_areas

ANY_WORKSPACE = Box([-1.5, -1.5, -1.2], [1.5, 1.5, 1.5])
_ANY_HAND = Box([-0.03, -0.03, -0.16], [0.03, 0.03, -0.04])

_OFF_AXIS, _OFF_AXIS_DEG = 0.05, 12  # of the fingertips, from the last link's z
_ASIDE, _BEHIND = 0.025, 0.06  # metres by which depth may miss a point of the robot
_FEWEST_PIXELS = 12
_PIXELWISE_TILT_DEG = 0.6


class Conflict(NamedTuple):
    text: str
    cure: str  # for when no known mistake explains it
    slight: bool = False  # so that a mistake which happens to remove it proves nothing


class Subject(NamedTuple):
    part: str
    camera: str | None = None


# None stands for agreement. A subject on which the observation is silent has no entry.
Evidence = dict[Subject, Conflict | None]


def gather_evidence(observation: Observation, config: SceneConfig | None) -> Evidence:
    """With no `config`, only what holds for any arm at any table."""
    gripper, joints = gripper_in_base(observation), observation.get("joint_positions")
    hand = config.gripper.hand if config else _ANY_HAND
    links = np.zeros((0, 4, 4))
    if config and joints is not None and len(joints):
        links = config.robot_arm.frames(np.asarray(joints))[1:]

    ends = transform_points(gripper, np.array([[0, 0, 0], np.mean(hand, 0)]))

    found: Evidence = {}
    if len(links):
        found[Subject("joints")] = _joints_conflict(np.linalg.inv(links[-1]) @ gripper, hand)
    for name, view in observation["cameras"].items():
        sight = _Sight.of(view, observation, config)
        if sight is not None:
            seen = sight.table_evidence(ends, config) | sight.robot_evidence(gripper, hand, links)
            found |= {Subject(part, name): verdict for part, verdict in seen.items()}
    return found


def expected_height(config: SceneConfig | None) -> float | None:
    """A table far below the workspace is a way to say that there is none."""
    if config is None or config.table_height is None:
        return None
    return config.table_height if config.table_height > config.workspace_low[2] - 0.3 else None


def _joints_conflict(tool: Array, hand: Box) -> Conflict | None:
    """`tool` is the gripper's pose in the last link's frame. It should lie on that link's z."""
    aside, along = np.hypot(*tool[:2, 3]), tool[2, 3]
    degrees = np.degrees(np.arccos(tool[2, 2].clip(-1, 1)))
    if aside > _OFF_AXIS or degrees > _OFF_AXIS_DEG or not -0.01 < along < 0.2 - hand.low[2]:
        return Conflict(
            f"the joints do not put the gripper where gripper_pose says: its axis is off by "
            f"{aside:.2f} m and {degrees:.0f} degrees",
            "check the joints' order, and that scene.arm is yours and ends in line with the tool",
        )
    if 0.01 < along < -0.4 * (hand.low[2] + hand.high[2]):
        return Conflict(
            f"gripper_pose lies only {along:.2f} m beyond the last link, with no room for the hand",
            "give the pose of the fingertips, and not that of the flange",
        )
    return None


@dataclass(frozen=True, eq=False)
class _Sight:
    """One camera's depth, in the base's frame."""

    pose: Array  # corrected by the table, where perception would do so
    in_camera: Array  # [N, 3], NaN where there is no reading
    rays: Array  # [N, 2], at z = 1
    points: Array  # [N, 3]
    table: Table | None
    eye: Array  # as it was given

    @classmethod
    def of(
        cls, view: View, observation: Observation, config: SceneConfig | None
    ) -> "_Sight | None":
        pose, height = world_to_base(observation) @ view["camera_to_world"], expected_height(config)
        in_camera = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
        if np.isfinite(in_camera[:, 2]).sum() < _FEWEST_PIXELS:
            return None
        rays = unproject(np.ones(view["depth"].shape), view["intrinsics"]).reshape(-1, 3)[:, :2]
        points, eye = transform_points(pose, in_camera), pose[:3, 3]
        areas = level_pixel_areas(in_camera[:, 2], eye[2] - points[:, 2], view["intrinsics"])
        table = find_table(
            points, areas, eye, config.workspace if config else ANY_WORKSPACE, height
        )
        if table and height is not None and table.area >= LARGE and table.is_near(eye, height):
            pose = table.levelling(eye, height) @ pose
        return cls(pose, in_camera, rays, points, table, eye)

    def table_evidence(self, hand: Array, config: SceneConfig | None) -> dict[str, Conflict | None]:
        """`hand` [2, 3] is the place of the fingertips, and the middle of the hand."""
        tip, table, height = hand[0], self.table, expected_height(config)
        distance, depths = np.linalg.norm(tip - self.eye), self.in_camera[:, 2]
        calibration = "check its camera_to_world, its intrinsics and the unit of its depth"
        if np.nanquantile(depths, 0.95) < distance / 2.5:
            return {"table": Conflict("sees only things much nearer than the gripper", calibration)}
        if table and (height is None or self._is_at(table, height, config)):
            known = height is not None or table.area >= 3 * LARGE  # or it may be a cabinet's top
            if known and (sunk := -table.heights(hand).min()) > _BEHIND:
                text = f"sees the table {sunk:.2f} m above where gripper_pose puts the hand"
                return {"table": Conflict(text, "check that, and camera_to_world")}
            return {"table": None}

        # A wrist camera may well see an object alone, or look out into the room.
        faces_tip = (tip - self.eye) @ self.pose[:3, 2] > 0
        if distance < WRIST and faces_tip and not self._sees_through(height, config):
            return {}
        workspace = config.workspace if config else ANY_WORKSPACE
        if table and height is not None:
            text = (
                f"sees the table at a height of {table.level_height(self.eye):.3f} m and tilted by "
                f"{table.tilt_deg:.1f} degrees, but scene.table_height is {height:g}"
            )
            return {
                "table": Conflict(text, "measure the table, or calibrate the camera again", True)
            }
        if not workspace.holds(self.points).any():
            cure = f"{calibration}, and base_pose and scene.workspace_low and _high"
            return {"workspace": Conflict("sees nothing of the workspace", cure)}
        if height is not None:
            text = f"sees no table near scene.table_height, which is {height:g}"
            return {"table": Conflict(text, f"measure the table in metres, or {calibration}")}
        return {} if config else {"table": Conflict("sees no level surface", calibration)}

    def _is_at(self, table: Table, height: float, config: SceneConfig | None) -> bool:
        if config is None or config.cell or table.area < LARGE:
            return table.is_near(self.eye, height)
        # This perception corrects nothing, and a table above its margin becomes an object.
        margin = max(config.table_margin, config.table_sigmas * table.noise)
        return table.is_near(self.eye, height, margin, _PIXELWISE_TILT_DEG * margin / 0.006)

    def _sees_through(self, height: float | None, config: SceneConfig | None) -> bool:
        """Whether most of the depth goes on through the place where the table should be."""
        if height is None or config is None:
            return bool(np.nanquantile(self.in_camera[:, 2], 0.5) > 3 and self.pose[2, 2] < -0.8)
        below = self.points[self.points[:, 2] < height - _BEHIND]
        crossings = self.eye + (below - self.eye) * (
            (height - self.eye[2]) / (below - self.eye)[:, 2:]
        )
        inside = config.workspace.holds(crossings * [1, 1, 0] + [0, 0, config.workspace_high[2]])
        return bool(inside.sum() > len(self.points) / 2)

    def robot_evidence(self, gripper: Array, hand: Box, links: Array) -> dict[str, Conflict | None]:
        low, high = np.array(hand)
        shares = {
            "hand": [(0.5, 0.5, along) for along in (0.35, 0.5, 0.65, 0.8)],
            "hand's width": [(0.5, side, 0.75) for side in (0.16, 0.84)],
        }
        probes = {
            name: transform_points(gripper, low + (high - low) * at) for name, at in shares.items()
        }
        probes["arm"] = np.unique(links[:, :3, 3].round(3), axis=0)
        found: dict[str, Conflict | None] = {}
        for part, points in probes.items():
            gaps = self._gaps(points)
            through = (gaps > _BEHIND).sum()
            if through >= 2 and through > len(gaps) / 2:
                source = "joint_positions put" if part == "arm" else "gripper_pose puts"
                found[part] = Conflict(
                    f"sees empty space where {source} the {part}",
                    "check that, camera_to_world, and that the image was taken at the same time",
                )
            elif (np.abs(gaps) < 2 * _BEHIND).sum() >= 2 and not through:
                found[part] = None
        return found

    def _gaps(self, points: Array) -> Array:
        """How far behind each point that is in view the nearest reading around it lies."""
        own = transform_points(np.linalg.inv(self.pose), points)
        gaps = []
        for x, y, z in own[own[:, 2] > 4 * _ASIDE]:
            ray = np.array([x, y]) / z
            low, high = self.rays[0] + _ASIDE / z, self.rays[-1] - _ASIDE / z
            around = self.in_camera[np.abs(self.rays - ray).max(1) < _ASIDE / z, 2]
            if (
                (low < ray).all()
                and (ray < high).all()
                and np.isfinite(around).sum() > 0.7 * len(around)
            ):
                gaps.append(np.nanmin(around) - z)
        return np.array(gaps)
