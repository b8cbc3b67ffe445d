"""The robot's side of the loop. It imports no torch."""
