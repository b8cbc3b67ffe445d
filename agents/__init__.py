"""The language-conditioned policy: its network, its training, and the agent that acts with it."""

from agents.acting.agent import Agent, load_agent
from maniegs.evaluation.rollout import Decision
from maniegs.world_model.storage import load_world_model

__all__ = ["Agent", "Decision", "load_agent", "load_world_model"]
