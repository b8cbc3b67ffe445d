"""Finding the things that demos concern, and the frame that each of their steps follows."""
