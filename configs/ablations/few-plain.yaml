# From five demos a task, without equivariance.
extends: ablations/plain
data: {demos: 5}
