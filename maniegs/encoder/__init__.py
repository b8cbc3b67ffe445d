"""From patches of Gaussians to equivariant tokens."""
