# From five demos a task.
extends: ablations/full
data: {demos: 5}
