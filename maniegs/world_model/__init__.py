"""From a frame to Gaussians, and from Gaussians and an action to moved Gaussians."""
