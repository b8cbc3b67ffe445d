# The method, with nothing assumed of the tasks. A preset adds a robot, a size and assumptions.
# The keys marked "off" are explained in assumptions/, whose files switch them on.
# Lengths are metres. Places are in the frame of the robot's base, whose z points up.
seed: 0

scene:
  cameras: [front]                      # the policy's input
  cell: 0.008                           # the grid on which cameras are fused
  patch_radius: 0.025                   # 0 takes the nearest Gaussians, however far they are
  white: 0.85                           # dim or tinted light is raised to this; 0 leaves it
  rlbench_depth: null                   # correct its simulator's depth; null does if it made the demos
  table_height: null                    # off
  table_margin: 0.006                   # what is no higher is table, unless its colour differs
  table_contrast: 0.1                   # by this much, with colours from 0 to 1
  table_sigmas: 6                       # the margin grows to this many times a frame's depth noise
  focus: 3                              # patches lie 1 + this times as densely at the gripper
  background: false                     # give the table, the arm and the room Gaussians too

encoder:
  lift: true                            # false makes tokens from raw coordinates, with no symmetry
  tied_weights: true                    # false gives each of gl(3)'s coordinates its own weights
  vectors_only: false                   # true keeps only the so(3) part of each matrix channel

dynamics:                               # the world model, which is trained after the policy
  counterfactuals: 1                    # made-up outcomes of each kind, for each recorded carry

world:                                  # the auxiliary heads on the policy's encoder
  equivariant_dynamics: true            # false makes the future head an MLP of the same size
  sh_degree: 2                          # of the regressed colours, 0 to 2
  semantic_model: facebook/dinov2-small
  semantic_revision: null               # the checkpoint stores the commit that this stood for

text:
  model: sentence-transformers/all-MiniLM-L6-v2   # a hub name or a folder: BERT's kind, or CLIP
  revision: null                        # the checkpoint stores the commit that this stood for
  entailment_model: cross-encoder/nli-deberta-v3-xsmall   # reads new wordings; null refuses them
  entailment_revision: a150876415327c80daeff35ca6f68f5ed8cf5c24   # set it to null with another model
  colour_nouns: true                    # in "pick up the orange", the word names a thing
  colour_words: 0                       # off

policy:
  head: votes                           # or discrete: 1 cm cells and 5 degree Euler bins
  max_steps: 25                         # later steps of an episode look alike to the policy
  proprioception: true                  # tell it the gripper's height, and when the fingers touch
  clearance: 0.005                      # the lowest target above the table
  keep_in_reach: true                   # a pose beyond scene.arm's reach becomes the nearest within
  templates: true                       # follow the demos' own steps; false leaves all to the network
  in_hand: true                         # look how a held thing lies in the hand, and allow for it
  done: true                            # where the network leads, it learns when to stop
  quarter_turns: false                  # off
  anchors: false                        # off
  faces: false                          # off
  withdraw_straight: false              # off

data:
  demos: 0                              # use only the first so many of each task; 0 for all
  start_every: 0                        # also start from every n-th frame that has images
  task_balance: 0.5                     # 0 draws samples evenly, 1 draws tasks evenly
  coarse_share: 0.7                     # for this share of the steps, scenes have half the tokens
  ending_share: 0.15                    # with policy.done, of the samples show a task's end
  skip_pauses: false                    # off

augment:
  shift: [0.08, 0.08, 0.002]            # scene, cameras and action shift together
  yaw_deg: null                         # and turn; null is 45, or 180 for a few demos
  hide_step: 0.3                        # chance that the step's index is withheld
  delay_step: 0.3                       # chance that it is otherwise up to 8 too high
  rephrase: 0.6                         # chance of drawing among all of an episode's phrasings
  # A recorded view cannot follow the rest, so they leave out the auxiliary heads' samples.
  gripper_noise: 0.004                  # on the gripper's position
  gripper_noise_deg: 2
  stray: 0.015                          # an empty gripper gets up to so much more noise, sideways
  stray_deg: 8
  other_width: 0.6                      # chance that closed fingers report another width
  occlude: 0.5                          # chance of hiding what displaced cameras would not see
  mess: 0.5                             # chance of a copy with clutter, a cloth, noise and the like
  mess_copies: null                     # of each frame where the network leads; null is 3 or fewer
  relight: 0.5                          # chance of other light, and of faded colours
  other_view: null                      # chance that another camera is the input; null is 0, or 0.75
  rearrange: 0.6                        # chance that one body is moved, with all that follows it
  missed_grasp: 0                       # off
  recolour: 0                           # off
  repaint: 0                            # off

loss:                                   # weights; 0 switches a term off
  action: 1
  done: 1
  current_view: 20
  future_view: 20
  chamfer: 5
  semantic: 0.1
  future_after: 0                       # the step at which future_view and chamfer begin

train:
  optimizer: muon                       # Muon for matrices with AdamW for the rest; lamb; adamw
  weight_decay: 0.1                     # beside Muon, AdamW takes a tenth of it
  schedule: trapezoid                   # flat, then falling over the last 60 %; or cosine
  max_gradient_norm: 1.0                # 0 for no clipping
