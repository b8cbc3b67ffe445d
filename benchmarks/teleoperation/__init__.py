"""Keyframes found in simulated teleoperation."""
