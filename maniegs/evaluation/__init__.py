"""Closed-loop episodes, their results and the statistics on them."""
