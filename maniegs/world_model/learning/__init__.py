"""Training the world model on recorded and made-up outcomes."""
