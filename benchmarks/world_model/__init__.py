"""Whether the world model obeys actions, and notices failures."""
