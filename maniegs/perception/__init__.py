"""From an observation to Gaussians, and from those to patches."""
