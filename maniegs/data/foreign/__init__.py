"""Other programs' recordings, as columns of numbers and images that only a rig can interpret."""
