"""From patches and a sentence to a distribution over actions."""
