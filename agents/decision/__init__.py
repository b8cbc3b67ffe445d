"""From a scene and the network's modes to one action: prior times fit times feasibility."""
