# Without the world model's losses.
extends: ablations/full
loss: {world_samples: 0}
