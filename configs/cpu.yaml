# The default without a GPU. Every other preset or file starts from this one, so it lists every key.
# Lengths are metres. Places are in the frame of the robot's base, whose z points up.
seed: 0

scene:
  cameras: [front]                      # the policy's input
  workspace_low: [0.0, -0.5, -0.15]     # bounds of the objects seen and the positions chosen
  workspace_high: [1.0, 0.5, 0.85]
  table_height: -0.002
  table_margin: 0.006                   # what is no higher is table, unless its colour differs
  table_contrast: 0.1                   # by this much, with colours from 0 to 1
  table_sigmas: 6                       # the margin grows to this many times a frame's depth noise
  hand_low: [-0.04, -0.115, -0.2]       # a box around the hand without its fingers, in the
  hand_high: [0.04, 0.115, -0.04]       # gripper's frame
  finger_low: [-0.015, -0.005, -0.045]  # a box around each finger, with y outwards from its
  finger_high: [0.015, 0.03, 0.003]     # position; null makes the fingers objects
  arm:                                  # a Panda: modified Denavit-Hartenberg rows, with the radius
    - {a: 0, d: 0.333, alpha_deg: 0, radius: 0.17}              # to leave out around each link
    - {a: 0, d: 0, alpha_deg: -90, radius: 0.125}
    - {a: 0, d: 0.316, alpha_deg: 90, radius: 0.125}
    - {a: 0.0825, d: 0, alpha_deg: 90, radius: 0.125, joint_offset: 0.0698}
    - {a: -0.0825, d: 0.384, alpha_deg: -90, radius: 0.125}
    - {a: 0, d: 0, alpha_deg: 90, radius: 0.1}
    - {a: 0.088, d: 0, alpha_deg: 90, radius: 0.1}
    - {a: 0, d: 0.06, alpha_deg: 0, radius: 0.06}
  tokens: 80                            # patches of the objects; the gripper adds one
  neighbours: 16                        # Gaussians in a patch
  focus: 3                              # patches lie 1 + this times as densely at the gripper
  gaussians: 1024                       # at most so many are rendered and moved
  background: false                     # give the table, the arm and the room Gaussians too

encoder:
  scalars: 96                           # invariant features of a token
  channels: 12                          # its gl(3) matrices
  heads: 4
  blocks: 3
  lift: true                            # false makes tokens from raw coordinates, with no symmetry

world:
  scalars: 32                           # features that a Gaussian takes from its token
  channels: 4
  dynamics_blocks: 1
  equivariant_dynamics: true            # false moves the Gaussians with an MLP of the same size
  sh_degree: 2                          # of the regressed colours, 0 to 2
  views: 4                              # at most so many views of a frame supervise it
  image_size: 128                       # side of the rendered views
  semantic_model: facebook/dinov2-small
  semantic_image_size: 140              # side of the image that it sees
  semantic_features: 8

text:
  model: sentence-transformers/all-MiniLM-L6-v2   # a hub name or a folder: BERT's kind, or CLIP
  revision: null                        # the checkpoint stores the commit that this stood for
  colour_words: 3                       # so many are matched with the scene by their RGB values

policy:
  head: votes                           # or discrete: 1 cm cells and 5 degree Euler bins
  latents: 24                           # PerceiverIO's
  latent_width: 96
  depth: 1
  heads: 4
  max_steps: 25                         # later steps of an episode look alike to the policy
  proprioception: true                  # tell it the gripper's height, and when the fingers touch
  quarter_turns: true                   # a vote also offers its rotations turned about the approach
  anchors: true                         # a vote may start from the gripper, or at the base's height
  faces: true                           # a vote may line up with the upright faces near its token
  samplings: 4                          # groupings of the scene whose answers are pooled to act
  clearance: 0.005                      # the lowest target above the table
  withdraw_straight: true               # open fingers back away from an object along their axis
  keep_in_reach: true                   # a pose beyond scene.arm's reach becomes the nearest within

data:
  demos: 0                              # use only the first so many of each task; 0 for all
  start_every: 0                        # also start from every n-th frame that has images
  task_balance: 0.5                     # 0 draws samples evenly, 1 draws tasks evenly
  skip_pauses: true                     # leave out keyframes in which the gripper stays as it is

augment:
  yaw_deg: 45                           # scene, cameras and action turn and shift together
  shift: [0.08, 0.08, 0.002]
  hide_step: 0.3                        # chance that the step's index is withheld
  delay_step: 0.3                       # chance that it is otherwise up to 8 too high
  rephrase: 0.6                         # chance of drawing among all of an episode's phrasings
  # A recorded view cannot follow these, so they spare the samples of the world model.
  warp: 0.012                           # amplitude of each wave that bends the layout
  unwarped: 0.5                         # chance of keeping the true distances
  gripper_noise: 0.004
  gripper_noise_deg: 2
  stray: 0.015                          # an empty gripper gets up to so much more noise, sideways
  stray_deg: 8
  other_width: 0.6                      # chance that closed fingers report another width
  missed_grasp: 0.25                    # chance that a grasp is shown as missed, to be tried again
  recolour: 0.8                         # chance that RGB channels and colour words are permuted
  decoy: 0.5                            # chance that an object gets a colour near the named one
  occlude: 0.5                          # chance of hiding what a displaced camera would not see
  other_view: 0                         # chance that another recorded camera gives the input
  other_mark: 0.6                       # chance that a carry is aimed at another mark on the table

loss:                                   # weights; 0 switches a term off
  action: 1
  current_view: 20
  future_view: 20
  chamfer: 5
  semantic: 0.1
  future_after: 0                       # the step at which future_view and chamfer begin
  world_samples: 2                      # how many samples of a batch these terms use

train:
  steps: 3000
  batch_size: 24
  optimizer: muon                       # Muon for matrices with AdamW for the rest; lamb; adamw
  learning_rate: 3.0e-3
  weight_decay: 0.1                     # beside Muon, AdamW takes a tenth of it
  schedule: trapezoid                   # flat, then falling over the last 60 %; or cosine
  warmup_steps: 50
  max_gradient_norm: 1.0                # 0 for no clipping
  mixed_precision: false                # the wide layers of scalars multiply in bfloat16
  log_every: 25
  checkpoint_every: 250
  validate_every: 1000
