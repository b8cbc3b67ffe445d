"""A differentiable Gaussian rasteriser: one entry point, three back ends."""
