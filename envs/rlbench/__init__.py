"""RLBench, with CoppeliaSim kept in a child process."""
