# How `maniegs import` reads the logs of six_joints.py.
fps: 10
task: touch
urdf: six_joints.urdf#flange            # the logs hold no pose, so it comes from the joints
joints:
  values: q1, q2, q3, q4, q5, q6
  angle_unit: deg
tool:                                   # the fingertips lie 15 cm beyond the flange
  values: [0, 0, 0.15, 0, 0, 0]
  format: xyz_rpy
fingers: {values: 0, closed: 0, open: 1, width: 0.08}   # they stay shut, and are not logged
cameras:
  - name: front
    rgb: rgb_*.png
    depth: depth_*.png
    depth_unit: mm
    intrinsics: [100, 100, 47.5, 35.5]
    pose:
      values: [1.1, 0, 0.6, -132, 0, 90]
      format: xyz_rpy
      angle_unit: deg
