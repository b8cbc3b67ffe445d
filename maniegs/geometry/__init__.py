"""Poses, cameras, depth and point sampling."""
