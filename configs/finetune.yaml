# For `train --init`: a few demos of a new task, in minutes. The network has the shape of `cpu`.
extends: cpu
loss:
  world_samples: 0      # only the action is learned, which is quicker
train:
  steps: 200
  batch_size: 16
  learning_rate: 2.0e-3
  warmup_steps: 10
  checkpoint_every: 100
