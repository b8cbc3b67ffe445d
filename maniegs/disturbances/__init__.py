"""What a real room and a cheap camera do to a view, imitated for training and for tests."""
