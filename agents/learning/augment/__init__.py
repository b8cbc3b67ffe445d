"""Changes of a sample that keep its action right, one to a file."""
