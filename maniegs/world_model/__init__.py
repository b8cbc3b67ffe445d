"""What an action does to the Gaussians of a scene."""
