# With the paper's world model: heads on the encoder learn to render the scene and its future.
extends: ablations/network
loss: {world_samples: 2}
