# A Sawyer with its parallel hand, as Meta-World models it. panda.yaml explains the keys.
scene:
  workspace_low: [-0.62, 0.25, -0.1]
  workspace_high: [0.62, 0.96, 0.6]
  hand_low: [-0.05, -0.07, -0.22]
  hand_high: [0.05, 0.07, -0.085]
  finger_low: [-0.021, 0.004, -0.095]
  finger_high: [0.021, 0.024, 0.012]
  arm:
    - {a: 0, d: 0.317, alpha_deg: 0, radius: 0.2}
    - {a: 0.081, d: 0.1925, alpha_deg: -90, radius: 0.12, joint_offset: 1.5708}
    - {a: 0, d: 0.4, alpha_deg: 90, radius: 0.09}
    - {a: 0, d: -0.1685, alpha_deg: -90, radius: 0.09}
    - {a: 0, d: 0.4, alpha_deg: 90, radius: 0.08}
    - {a: 0, d: 0.1363, alpha_deg: -90, radius: 0.075}
    - {a: 0, d: 0.16, alpha_deg: 90, radius: 0.065}
dynamics:
  finger_width: 0.03
  finger_thickness: 0.006
