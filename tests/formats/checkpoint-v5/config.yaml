seed: 0
scene:
  cameras:
  - front
  workspace_low:
  - 0.0
  - -0.5
  - -0.15
  workspace_high:
  - 1.0
  - 0.5
  - 0.85
  table_height: -0.002
  table_margin: 0.006
  table_sigmas: 6.0
  table_contrast: 0.1
  hand_low:
  - -0.04
  - -0.115
  - -0.2
  hand_high:
  - 0.04
  - 0.115
  - -0.04
  finger_low:
  - -0.015
  - -0.005
  - -0.045
  finger_high:
  - 0.015
  - 0.03
  - 0.003
  arm:
  - a: 0.0
    d: 0.333
    alpha_deg: 0.0
    radius: 0.17
    joint_offset: 0.0
  - a: 0.0
    d: 0.0
    alpha_deg: -90.0
    radius: 0.125
    joint_offset: 0.0
  - a: 0.0
    d: 0.316
    alpha_deg: 90.0
    radius: 0.125
    joint_offset: 0.0
  - a: 0.0825
    d: 0.0
    alpha_deg: 90.0
    radius: 0.125
    joint_offset: 0.0698
  - a: -0.0825
    d: 0.384
    alpha_deg: -90.0
    radius: 0.125
    joint_offset: 0.0
  - a: 0.0
    d: 0.0
    alpha_deg: 90.0
    radius: 0.1
    joint_offset: 0.0
  - a: 0.088
    d: 0.0
    alpha_deg: 90.0
    radius: 0.1
    joint_offset: 0.0
  - a: 0.0
    d: 0.06
    alpha_deg: 0.0
    radius: 0.06
    joint_offset: 0.0
  tokens: 16
  neighbours: 8
  focus: 3.0
  gaussians: 128
  background: false
  cell: 0.008
  patch_radius: 0.025
  white: 0.85
  rlbench_depth: false
encoder:
  scalars: 8
  channels: 4
  heads: 1
  blocks: 1
  lift: true
  tied_weights: true
  vectors_only: false
world:
  scalars: 8
  channels: 2
  dynamics_blocks: 1
  sh_degree: 2
  views: 2
  image_size: 32
  semantic_model: facebook/dinov2-small
  semantic_image_size: 28
  semantic_features: 4
  equivariant_dynamics: true
  semantic_revision: null
dynamics:
  steps: 10
  counterfactuals: 1
  finger_width: 0.02
  finger_thickness: 0.012
text:
  model: text_model
  revision: 0db4117a848e56de
  colour_words: 3
  colour_nouns: true
  entailment_model: null
  entailment_revision: a150876415327c80daeff35ca6f68f5ed8cf5c24
policy:
  head: votes
  latents: 4
  latent_width: 8
  depth: 1
  heads: 1
  max_steps: 25
  proprioception: true
  quarter_turns: true
  anchors: true
  faces: true
  samplings: 2
  clearance: 0.005
  withdraw_straight: true
  keep_in_reach: true
  memory: false
  templates: false
data:
  start_every: 0
  task_balance: 0.5
  skip_pauses: true
  demos: 0
  coarse_share: 0.0
augment:
  yaw_deg: 45.0
  shift:
  - 0.08
  - 0.08
  - 0.002
  hide_step: 0.3
  delay_step: 0.3
  rephrase: 0.6
  warp: 0.012
  unwarped: 0.5
  gripper_noise: 0.004
  gripper_noise_deg: 2.0
  stray: 0.015
  stray_deg: 8.0
  other_width: 0.6
  missed_grasp: 0.25
  recolour: 0.8
  decoy: 0.5
  occlude: 0.5
  other_view: 0.0
  other_mark: 0.6
  fixed_start: true
  mess: 0.5
  mess_copies: 1
  relight: 0.5
loss:
  current_view: 20.0
  future_view: 20.0
  chamfer: 5.0
  semantic: 0.0
  future_after: 0
  world_samples: 2
  action: 1.0
train:
  steps: 60
  batch_size: 4
  optimizer: muon
  learning_rate: 0.01
  weight_decay: 0.1
  schedule: trapezoid
  warmup_steps: 2
  max_gradient_norm: 1.0
  mixed_precision: false
  log_every: 5
  checkpoint_every: 60
  validate_every: 10
