"""A second, finer look: the network proposes a pose, and the demos' geometry corrects it."""
