"""What each part of the agent is worth. docs/results.md holds the results."""
