# Objects have upright faces at right angles, as boxes do, and the gripper lines up with them.
# To switch it off: policy.faces=false.
policy:
  faces: true
