"""The language-conditioned policy: its network, its training, and the agent that acts with it."""

from agents.acting.agent import Agent, load_agent

__all__ = ["Agent", "load_agent"]
