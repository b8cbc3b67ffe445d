<?xml version="1.0"?>
<!-- A six-joint arm with the lengths of a UR5e, drawn as cylinders. At zero it points straight up.
     Its first joint is limited to a quarter turn each way, as if it stood against a wall. -->
<robot name="six_joints">
  <link name="base">
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.075" length="0.1"/></geometry></collision>
  </link>
  <link name="shoulder">
    <collision><geometry><cylinder radius="0.06" length="0.14"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.21"/><geometry><cylinder radius="0.055" length="0.54"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0 0.19"/><geometry><cylinder radius="0.04" length="0.48"/></geometry></collision>
  </link>
  <link name="wrist_1">
    <collision><origin xyz="0 0.08 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.04" length="0.1"/></geometry></collision>
  </link>
  <link name="wrist_2">
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.04" length="0.18"/></geometry></collision>
  </link>
  <link name="wrist_3">
    <collision><origin xyz="0 0.05 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.04" length="0.1"/></geometry></collision>
  </link>
  <link name="flange"/>
  <link name="hand">
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.05 0.14 0.1"/></geometry></collision>
  </link>

  <joint name="pan" type="revolute">
    <parent link="base"/><child link="shoulder"/><origin xyz="0 0 0.1625"/><axis xyz="0 0 1"/>
    <limit lower="-1.5708" upper="1.5708" effort="150" velocity="3.14"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/><origin xyz="0 0.138 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="1.7" effort="150" velocity="3.14"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 -0.131 0.425"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.8" effort="150" velocity="3.14"/>
  </joint>
  <joint name="wrist_1" type="revolute">
    <parent link="forearm"/><child link="wrist_1"/><origin xyz="0 0 0.3922"/><axis xyz="0 1 0"/>
    <limit lower="-3.1416" upper="3.1416" effort="28" velocity="3.14"/>
  </joint>
  <joint name="wrist_2" type="revolute">
    <parent link="wrist_1"/><child link="wrist_2"/><origin xyz="0 0.1263 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" effort="28" velocity="3.14"/>
  </joint>
  <joint name="wrist_3" type="continuous">
    <parent link="wrist_2"/><child link="wrist_3"/><origin xyz="0 0 0.0997"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="wrist_3"/><child link="flange"/><origin xyz="0 0.0996 0" rpy="-1.5707963 0 0"/>
  </joint>
  <joint name="hand" type="fixed"><parent link="flange"/><child link="hand"/></joint>
</robot>
