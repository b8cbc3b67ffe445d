# The gripper starts every episode in the same place, wherever the objects are.
# To switch it off: augment.fixed_start=false.
augment:
  fixed_start: true
