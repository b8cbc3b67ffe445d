# For tests: every part of the method, in seconds. It learns nothing useful.
extends: [cpu, sizes/tiny]
