"""Simulated arms behind the interface of a real driver, for `calibrate` and `run`."""
