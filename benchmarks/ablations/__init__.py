"""What each part of the agent is worth. docs/ablations.md holds the results."""
