"""The two ways in which a policy chooses its steps: along a demo, or by its network."""
