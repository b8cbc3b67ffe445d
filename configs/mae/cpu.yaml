# The default of `mae`. Every other preset or file starts from this one, so it lists every key.
seed: 0

input:
  sh_degree: 0              # 0 to 3. Higher bands are left out, and missing ones count as zero
  splats: 1024              # so many stand for an object, spread evenly
  groups: 32                # tokens
  group_size: 20            # splats in each
  samplings: 4              # groupings whose answers are averaged to label an object

model:
  backbone: equivariant     # or plain: a transformer on the raw attributes, as in Gaussian-MAE
  scalars: 96               # invariant features of a token; all features of a plain one
  channels: 8               # its gl(3) matrices
  heads: 4
  blocks: 3
  decoder_blocks: 1         # in pretraining

data:
  labels: 1.0               # the share of each class's training objects that fine-tuning uses
  validation: 0.0           # a share that is held out, and scored in place of the test split
  balance: 0.7              # 0 draws objects evenly, 1 draws classes evenly
  stretch: 0.2              # objects stretch by about so much along their own principal axes
  mirror: true              # and are mirrored half of the time
  masked: 0.6               # the share of groups that pretraining hides
  labelled_points: 256      # so many of an object's points train the segmenter in a step

train:                      # as in ../cpu.yaml
  steps: 4000
  batch_size: 32
  optimizer: muon
  learning_rate: 3.0e-3
  weight_decay: 0.1
  schedule: trapezoid
  warmup_steps: 50
  max_gradient_norm: 1.0
  mixed_precision: false
  log_every: 25
  checkpoint_every: 500
  validate_every: 1000
