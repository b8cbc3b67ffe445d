# The full agent, trained on five demos a task.
extends: ablations/full
data: {demos: 5}
