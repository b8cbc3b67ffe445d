"""Policies as a user would write them, for `eval` and `serve` to import."""

import numpy as np

from agents import Decision


class Hover:
    """Stays where it is, and rises by a millimetre more at each step of its episode."""

    cameras = ("front",)

    def reset(self):
        self.step = 0

    def act(self, observation):
        self.step += 1
        rise = np.array([0, 0, self.step / 1000, 0, 0, 0, 0])
        return [*(observation["gripper_pose"] + rise), 1, 0]


class Still(Hover):
    def act(self, observation):
        return [*observation["gripper_pose"], 1, 0]


class Doubter(Hover):
    """Gives up at its third step, by a pose that no gripper can reach."""

    def decide(self, observation):
        action = self.act(observation)
        action[0] += 5 * (self.step == 3)
        return Decision(action, self.step / 10, ["It is dark."])


class Fragile(Doubter):
    def act(self, observation):
        if self.step and "drawer" in observation["instruction"]:
            raise KeyError("handle")
        return super().act(observation)


class Stopper(Hover):
    """Holds at once at a drawer, and elsewhere is done after one step. Its actions go on rising."""

    def decide(self, observation):
        action = self.act(observation)
        if "drawer" in observation["instruction"]:
            return Decision(action, 0.2, ["I see no drawer."], "hold")
        return Decision(action, 1 - self.step / 10, [], "done" if self.step > 1 else "move")
