"""What perception and acting need to know about an arm."""

from typing import Protocol

from maniegs.base.arrays import Array


class Arm(Protocol):
    """Points and poses [4, 4] are in the frame of the robot's base."""

    def frames(self, joints: Array) -> Array:
        """The base's frame and each link's [L + 1, 4, 4]. The tool is fixed to the last."""

    def covers(self, points: Array, joints: Array) -> Array:
        """Which of the points [N, 3] are the arm's."""

    def within_reach(self, joints: Array, gripper: Array, target: Array) -> Array:
        """`target`, or the nearest pose that the tool can take. It is now at `gripper`."""
