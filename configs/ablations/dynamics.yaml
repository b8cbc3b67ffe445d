# The encoder and the world model alone, with no action loss.
extends: ablations/full
loss: {action: 0, semantic: 0, world_samples: 4}
train: {batch_size: 4}
