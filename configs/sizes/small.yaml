# Small enough to train on a CPU. This file explains the keys of every size.
scene:
  tokens: 80                            # patches of the objects; the gripper adds one
  neighbours: 16                        # Gaussians in a patch
  gaussians: 1024                       # at most so many are rendered and moved
encoder:
  scalars: 96                           # invariant features of a token
  channels: 12                          # its gl(3) matrices
  heads: 4
  blocks: 3
world:
  scalars: 32                           # features that a Gaussian takes from its token
  channels: 4
  dynamics_blocks: 1
  views: 4                              # at most so many views of a frame supervise it
  image_size: 128                       # side of the rendered views
  semantic_image_size: 140              # side of the image that DINOv2 sees
  semantic_features: 8
dynamics:
  steps: 4000                           # 0 for none; after a policy, three for each recorded step at most
policy:
  latents: 24                           # PerceiverIO's
  latent_width: 96
  depth: 1
  heads: 4
  samplings: 4                          # groupings of the scene whose answers are pooled to act
loss:
  world_samples: 0                      # how many samples of a batch train the auxiliary heads
train:
  steps: 0                              # 0 takes as many as the demos need
  batch_size: 16
  learning_rate: 3.0e-3
  warmup_steps: 50
  mixed_precision: false                # the wide layers of scalars multiply in bfloat16
  log_every: 25
  checkpoint_every: 250
  validate_every: 1000
