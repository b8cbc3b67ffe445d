# For a GPU.
extends: sizes/small
scene: {tokens: 160, gaussians: 4096}
encoder: {scalars: 192, channels: 24, heads: 8, blocks: 4}
world: {scalars: 64, channels: 8, dynamics_blocks: 2, views: 8, semantic_image_size: 224, semantic_features: 16}
policy: {latents: 64, latent_width: 192, depth: 2, heads: 8}
loss: {world_samples: 8}
train: {batch_size: 32, learning_rate: 2.0e-3, warmup_steps: 200, mixed_precision: true, checkpoint_every: 1000}
