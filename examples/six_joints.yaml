# The robot of six_joints.py. Lengths are metres, in the frame of its base.
extends: tiny                           # for a real task: cpu
scene:
  arm: examples/six_joints.urdf#flange  # from the folder in which the command runs
  workspace_low: [0.2, -0.35, -0.05]
  workspace_high: [0.8, 0.35, 0.6]
  table_height: 0
  hand_low: [-0.035, -0.08, -0.16]      # in the fingertips' frame
  hand_high: [0.035, 0.08, -0.04]
  finger_low: null
  finger_high: null
train: {steps: 250, batch_size: 8, warmup_steps: 10, log_every: 25, checkpoint_every: 250}
