# The paper's sizes, with Gaussian-MAE's recipe for classifying. 37,500 steps are 300 epochs of
# ModelNet10. That recipe pretrains at a rate of 1.0e-3, and segments at 2.0e-4.
extends: cpu
input: {sh_degree: 2, groups: 64, group_size: 32}
model: {scalars: 192, channels: 128, heads: 6, blocks: 12, decoder_blocks: 4}
data: {balance: 0, labelled_points: 2048}
train: {steps: 37500, optimizer: adamw, learning_rate: 5.0e-4, weight_decay: 0.05, schedule: cosine, warmup_steps: 1250}
