"""Whether the world model obeys actions, notices failures, and serves as a memory."""
