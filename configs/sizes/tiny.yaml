# For tests: it trains in seconds, and learns nothing useful.
extends: sizes/small
scene: {tokens: 16, neighbours: 8, gaussians: 128}
encoder: {scalars: 32, channels: 4, heads: 2, blocks: 1}
world: {scalars: 8, channels: 2, views: 2, image_size: 32, semantic_image_size: 28, semantic_features: 4}
dynamics: {steps: 10}
policy: {latents: 4, latent_width: 16, heads: 2, samplings: 2}
augment: {mess_copies: 1}
loss: {world_samples: 2}
train: {steps: 20, batch_size: 4, warmup_steps: 2, log_every: 5, checkpoint_every: 5, validate_every: 10}
