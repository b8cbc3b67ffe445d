"""The language-conditioned policy: its network, its training, and the agent that acts with it."""

from agents.agent import Agent
from agents.loading import load_agent
from maniegs.evaluation.rollout import Decision
from maniegs.world_model.storage import load_world_model

__all__ = ["Agent", "Decision", "load_agent", "load_world_model"]
