"""The world model at work in an agent: predict, act, look and compare."""

from dataclasses import replace

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView
from maniegs.perception.perception import Perception
from maniegs.world_model.model import WorldModel
from maniegs.world_model.state import State
from maniegs.world_model.surprise import SURPRISING, surprise_at


class Foresight:
    """For one episode."""

    def __init__(self, world: WorldModel, perception: Perception) -> None:
        self._world = world
        self._expected: State | None = None
        # Whether depth needs correcting depends on the camera, which is the policy's.
        scene = replace(world.config.scene, rlbench_depth=perception.config.rlbench_depth)
        self._shared = Perception(scene).cache_key() == perception.cache_key()

    def look(self, observation: Observation, views: list[LabelledView], frame: Frame) -> list[str]:
        """A warning, if what is seen is a surprise."""
        world, shared, doubts = self._world, self._shared, []
        sight = world.sight_of(frame, views, observation) if shared else world.look(observation)
        if self._expected and (surprise := surprise_at(self._expected, sight)).size > SURPRISING:
            doubts = [f"The last action did not do what was expected: {surprise.cause}."]
        self._seen = sight.state
        return doubts

    def expect(self, action: Array) -> None:
        state = self._world.with_grasp(self._seen)
        self._expected = self._world.after(state, state.command(action))
