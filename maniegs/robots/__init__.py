"""What a robot's body covers and reaches."""
