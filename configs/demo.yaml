# For `demo`: the cpu recipe, small enough to learn the three tabletop tasks in minutes.
extends: [cpu, sizes/demo]
