"""An environment's own expert as an actor, which asks it for a plan after each reset."""

from itertools import chain, repeat

from agents import Decision


class Scripted:
    cameras = ()

    def __init__(self, env):
        self._env = env.unwrapped

    def reset(self):
        if hasattr(self._env, "expert_commands"):
            commands = self._env.expert_commands()
        else:
            commands = [(action, None) for action in self._env.expert_actions()]
        self._plan = chain(commands, repeat(commands[-1]))

    def decide(self, observation):
        action, path = next(self._plan)
        return Decision(action, None, [], path=path)
