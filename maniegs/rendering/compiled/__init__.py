"""The `cpu` back end: projection and compositing compiled with numba, forward and backward."""
