# The robot of own_robot.py. Lengths are metres, in the frame of its base.
extends: tiny                           # for a real task: cpu
scene:
  cameras: [ceiling]
  workspace_low: [-0.7, -0.25, 0.2]     # the bench is behind the base, and above it
  workspace_high: [-0.1, 0.25, 0.7]
  table_height: 0.25
  hand_low: [-0.03, -0.08, -0.15]       # in the gripper's frame
  hand_high: [0.03, 0.08, -0.05]
  finger_low: null
  finger_high: null
  arm: []                               # the camera sees no arm
train: {steps: 250, batch_size: 8, warmup_steps: 10, log_every: 25, checkpoint_every: 250}
