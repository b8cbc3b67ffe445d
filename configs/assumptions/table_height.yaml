# The table is level, at one known height in the frame of the robot's base.
# A table that a camera sees elsewhere then shows an error of calibration, which is corrected.
# This height is RLBench's, so measure your own.
# To switch it off: scene.table_height=null. The table is then found at any height in the workspace.
scene:
  table_height: -0.002
