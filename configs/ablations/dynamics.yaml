# The encoder and the auxiliary heads alone, with no action loss.
extends: ablations/full
loss: {action: 0, semantic: 0, world_samples: 4}
train: {batch_size: 4}
