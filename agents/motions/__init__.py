"""The demos' ways between keyframes, and the path that they suggest in a new scene."""
