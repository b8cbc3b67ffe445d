# For tests: seconds.
extends: cpu
input: {splats: 128, groups: 8, group_size: 8, samplings: 2}
model: {scalars: 32, channels: 4, heads: 2, blocks: 1}
data: {labelled_points: 64}
train: {steps: 10, batch_size: 16, learning_rate: 1.0e-2, warmup_steps: 2, log_every: 5}
