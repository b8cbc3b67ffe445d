"""From other programs' recordings to episode files."""
