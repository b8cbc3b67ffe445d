"""From a person's words to a sentence that the policy was taught, and to its features."""
