"""What one observation shows, for the templates, the world model and the monitor alike."""
