"""Teaching and serving, as ratios to an older checkout in the same run."""
