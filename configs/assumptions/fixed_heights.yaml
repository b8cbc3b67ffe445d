# Some targets lie at a fixed height above the base, or straight above or beside the gripper, so
# a vote may start from there in place of its token.
# To switch it off: policy.anchors=false.
policy:
  anchors: true
