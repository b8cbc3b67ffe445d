"""From a person's words to a sentence that the policy was taught."""
