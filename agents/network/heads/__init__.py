"""Two ways from the decoder's answers to an action: votes, and the paper's discrete cells."""
