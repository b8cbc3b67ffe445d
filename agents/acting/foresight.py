"""The world model at work in an agent: predict, act, look and compare."""

from dataclasses import replace

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView
from maniegs.perception.perception import Perception
from maniegs.world_model.memory import hidden_by_robot
from maniegs.world_model.model import WorldModel
from maniegs.world_model.state import State
from maniegs.world_model.surprise import SURPRISING, surprise_at


class Foresight:
    """For one episode."""

    def __init__(self, world: WorldModel, perception: Perception, memory: bool) -> None:
        self._world, self._perception, self._memory = world, perception, memory
        self._expected: State | None = None
        # Whether depth needs correcting depends on the camera, which is the policy's.
        scene = replace(world.config.scene, rlbench_depth=perception.config.rlbench_depth)
        self._shared = Perception(scene).cache_key() == perception.cache_key()

    def look(
        self, observation: Observation, views: list[LabelledView], frame: Frame
    ) -> tuple[Frame, list[str]]:
        """The policy's frame, joined with what is remembered, and a warning if it is a surprise."""
        world, shared, doubts = self._world, self._shared, []
        sight = world.sight_of(frame, views, observation) if shared else world.look(observation)
        if self._expected is not None:
            if (surprise := surprise_at(self._expected, sight)).size > SURPRISING:
                doubts = [f"The last action did not do what was expected: {surprise.cause}."]
            elif self._memory:  # a prediction that has just failed is not worth keeping
                hidden = hidden_by_robot(self._expected, sight)
                frame = self._perception.joined(frame, hidden, views[0])
                sight = world.sight_of(frame, views, observation) if shared else sight
        self._seen = sight.state
        return frame, doubts

    def expect(self, action: Array) -> None:
        state = self._world.with_grasp(self._seen)
        self._expected = self._world.after(state, state.command(action))
