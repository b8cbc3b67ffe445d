"""Finding a camera's pose from the robot's own shape in its depth."""
