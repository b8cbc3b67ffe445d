# A Franka Panda with its own hand, as RLBench models it. Lengths are metres.
# For a robot whose arm no camera sees, set scene.arm=[]. For another arm, give its URDF.
scene:
  workspace_low: [0.0, -0.5, -0.15]     # bounds of the objects seen and the positions chosen
  workspace_high: [1.0, 0.5, 0.85]
  hand_low: [-0.04, -0.115, -0.2]       # a box around the hand without its fingers, in the
  hand_high: [0.04, 0.115, -0.04]       # gripper's frame
  finger_low: [-0.015, -0.005, -0.045]  # a box around each finger, with y outwards from its
  finger_high: [0.015, 0.03, 0.003]     # position; null makes the fingers objects
  fixed_finger: null                    # the y of a finger that does not move, if only one does
  arm:  # modified Denavit-Hartenberg rows, with the radius to leave out around each link
    - {a: 0, d: 0.333, alpha_deg: 0, radius: 0.17, limits: [-2.8973, 2.8973]}
    - {a: 0, d: 0, alpha_deg: -90, radius: 0.125, limits: [-1.7628, 1.7628]}
    - {a: 0, d: 0.316, alpha_deg: 90, radius: 0.125, limits: [-2.8973, 2.8973]}
    - {a: 0.0825, d: 0, alpha_deg: 90, radius: 0.125, joint_offset: 0.0698, limits: [-3.0718, -0.0698]}
    - {a: -0.0825, d: 0.384, alpha_deg: -90, radius: 0.125, limits: [-2.8973, 2.8973]}
    - {a: 0, d: 0, alpha_deg: 90, radius: 0.1, limits: [-0.0175, 3.7525]}
    - {a: 0.088, d: 0, alpha_deg: 90, radius: 0.1, limits: [-2.8973, 2.8973]}
    - {a: 0, d: 0.06, alpha_deg: 0, radius: 0.06}
dynamics:
  finger_width: 0.02                    # a fingertip's true size, with which it pushes things:
  finger_thickness: 0.012               # along the gripper's x, and along its y
