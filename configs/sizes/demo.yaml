# Small enough to learn three tabletop tasks in minutes.
extends: sizes/small
scene: {tokens: 40, neighbours: 12, gaussians: 384}
encoder: {scalars: 64, channels: 8, blocks: 2}
world: {scalars: 16, channels: 2, views: 1, image_size: 64, semantic_image_size: 70}
dynamics: {steps: 500}
policy: {latents: 8, latent_width: 64}
data: {coarse_share: 0}
train: {batch_size: 24}
