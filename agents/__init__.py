"""The language-conditioned policy: its network, its training, and the agent that acts with it."""

from agents.acting.agent import Agent, load_agent
from maniegs.evaluation.rollout import Decision

__all__ = ["Agent", "Decision", "load_agent"]
