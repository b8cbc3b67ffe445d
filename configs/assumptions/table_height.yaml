# The table is level, at one known height in the frame of the robot's base.
# This is RLBench's. Give your own as scene.table_height.
scene:
  table_height: -0.002
