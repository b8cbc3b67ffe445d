"""Meta-World's 50 tasks, under DP3's protocol."""
