# For the demos of `collect --env metaworld`: one task, or a few, from ten demos each.
extends: [cpu, robots/sawyer]
scene:
  cameras: [corner2]
  table_height: null    # it differs between tasks
policy:
  keep_in_reach: false  # the simulator solves for the joints
dynamics:
  steps: 0              # no world model
augment:                # neither the hand nor the things ever turn, and one camera sees them
  yaw_deg: 0
  shift: [0.04, 0.04, 0.002]
  other_view: 0
