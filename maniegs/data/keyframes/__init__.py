"""The keyframes of a dense recording: grasps and releases, stops, and corners."""
