"""3D Gaussians: the record, its colours, and where it comes from."""
