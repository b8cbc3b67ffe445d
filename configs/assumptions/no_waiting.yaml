# The task never needs the robot to wait, so a keyframe in which the gripper stays as it is can be
# left out of training.
# To switch it off: data.skip_pauses=false.
data:
  skip_pauses: true
