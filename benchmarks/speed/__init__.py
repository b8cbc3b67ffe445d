"""Ratios of speed, with both sides measured in one run. See docs/results.md."""
