# The recipe of the paper's appendix H, with the sizes and weights that it takes from ManiGaussian.
# It is no reproduction: docs/method.md lists what differs.
extends: [method, robots/panda, sizes/small, assumptions/table_height]
scene: {tokens: 256, gaussians: 16384, focus: 0, background: true}
encoder: {scalars: 256, channels: 32, heads: 8, blocks: 4}
world: {scalars: 128, channels: 16, dynamics_blocks: 2, views: 22, semantic_image_size: 224, semantic_features: 3}
text: {model: openai/clip-vit-base-patch32}
policy:
  head: discrete
  done: false
  latents: 2048
  latent_width: 512
  depth: 6
  heads: 8
  proprioception: false
  samplings: 1
  keep_in_reach: false
  templates: false
data: {start_every: 10, task_balance: 1, coarse_share: 0}
augment:
  shift: [0.125, 0.125, 0.125]
  hide_step: 0
  delay_step: 0
  rephrase: 0
  gripper_noise: 0
  gripper_noise_deg: 0
  stray: 0
  stray_deg: 0
  other_width: 0
  occlude: 0
  mess: 0
  relight: 0
loss: {current_view: 0.01, future_view: 0.001, chamfer: 0, semantic: 0.0001, future_after: 3000, world_samples: 1}
train:
  steps: 100000
  batch_size: 1
  optimizer: lamb
  learning_rate: 5.0e-4
  weight_decay: 1.0e-6
  schedule: cosine
  warmup_steps: 3000
  max_gradient_norm: 0
  mixed_precision: true
  log_every: 100
  checkpoint_every: 2000
  validate_every: 10000
