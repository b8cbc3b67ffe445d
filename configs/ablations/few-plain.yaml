# The plain agent, trained on five demos a task.
extends: ablations/plain
data: {demos: 5}
