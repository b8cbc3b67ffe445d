"""A differentiable Gaussian rasteriser: one projection, two compositing back ends."""
