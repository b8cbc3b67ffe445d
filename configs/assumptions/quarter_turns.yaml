# An object can be grasped equally well after a quarter turn about the direction of approach, as a
# cube can. That is wrong for a tool that must be held one way round.
# No preset assumes it, since a task model turns the gripper square to a cube without it.
# To switch it off: policy.quarter_turns=false.
policy:
  quarter_turns: true
