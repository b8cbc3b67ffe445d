"""What runs in the simulator's process. Nothing else imports RLBench or PyRep."""
