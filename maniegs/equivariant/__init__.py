"""The gl(3) carrier, the lift into it, and the ReLN layers on it."""
