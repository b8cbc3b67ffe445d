"""RLBench datasets as they lie on disk, read without RLBench."""
