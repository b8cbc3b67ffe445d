<?xml version="1.0"?>
<!-- A small five-joint arm, drawn as boxes. One jaw is part of its last link, and the other swings. -->
<robot name="five_joints">
  <link name="base">
    <collision><origin xyz="0 0 0.025"/><geometry><box size="0.09 0.08 0.05"/></geometry></collision>
  </link>
  <link name="shoulder">
    <collision><origin xyz="0.015 0 0.03"/><geometry><box size="0.07 0.055 0.07"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.06"/><geometry><box size="0.03 0.06 0.14"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0 0.065"/><geometry><box size="0.03 0.045 0.15"/></geometry></collision>
  </link>
  <link name="wrist">
    <collision><origin xyz="0 0 0.025"/><geometry><box size="0.035 0.055 0.07"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0 0.003 0.018"/><geometry><box size="0.04 0.05 0.036"/></geometry></collision>
    <collision><origin xyz="0 -0.006 0.066"/><geometry><box size="0.016 0.012 0.062"/></geometry></collision>
  </link>
  <link name="jaw">
    <collision><origin xyz="0 -0.005 0.036"/><geometry><box size="0.016 0.012 0.072"/></geometry></collision>
  </link>

  <joint name="pan" type="revolute">
    <parent link="base"/><child link="shoulder"/><origin xyz="0.03 0 0.06"/><axis xyz="0 0 1"/>
    <limit lower="-1.9" upper="1.9" effort="10" velocity="10"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/><origin xyz="0.03 0 0.055"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.8" effort="10" velocity="10"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.9" effort="10" velocity="10"/>
  </joint>
  <joint name="flex" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.135"/><axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" effort="10" velocity="10"/>
  </joint>
  <joint name="roll" type="revolute">
    <parent link="wrist"/><child link="hand"/><origin xyz="0 0 0.062"/><axis xyz="0 0 1"/>
    <limit lower="-2.8" upper="2.8" effort="10" velocity="10"/>
  </joint>
  <joint name="gripper" type="revolute">
    <parent link="hand"/><child link="jaw"/><origin xyz="0 0.011 0.025"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="1.8" effort="10" velocity="10"/>
  </joint>
</robot>
