"""Collections of objects: as their authors ship them, and generated."""
