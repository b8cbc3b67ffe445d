"""Poses, cameras, arm kinematics and point sampling."""
