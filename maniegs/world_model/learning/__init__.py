"""The targets and losses that train the world model."""
