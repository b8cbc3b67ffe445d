"""Tools for splat files: moving, viewing and fitting."""
