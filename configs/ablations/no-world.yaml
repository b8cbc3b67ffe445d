# Without the auxiliary losses.
extends: ablations/full
loss: {world_samples: 0}
