"""Which requests the robot acts on, and for which it holds still."""
