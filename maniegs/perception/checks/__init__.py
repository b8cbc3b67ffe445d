"""Checks of an observation against itself, for a unit, axis, order or frame that is wrong."""
