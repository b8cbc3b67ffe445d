<!-- What every task shares. The table's height and the gripper's size are those of RLBench. -->
<mujoco model="tabletop">
  <compiler angle="radian"/>
  <option timestep="0.004" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <default>
    <geom solref="0.01 1" condim="4" friction="1 0.01 0.0001"/>
    <default class="finger">
      <geom type="box" size="0.01 0.006 0.03" mass="0.1" rgba="0.3 0.3 0.3 1" friction="2 0.02 0.0001"/>
      <joint type="slide" range="0 0.04" damping="60" armature="0.5"/>
    </default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="3 3 0.1" rgba="0.75 0.75 0.72 1"/>
    <geom name="table" type="box" pos="0.3 0 0.7" size="0.8 0.55 0.05" rgba="0.84 0.68 0.42 1"/>
    <frame $frame>
      <!-- The controller moves this; a soft weld pulls the gripper after it. -->
      <body name="command" mocap="true" pos="0.28 0 1.47" quat="0 0 1 0"/>
      <!-- Its origin lies between the fingertips, +z is the approach, and the fingers open along y. -->
      <body name="gripper" pos="0.28 0 1.47" quat="0 0 1 0" gravcomp="1">
        <freejoint/>
        <inertial pos="0 0 0" mass="2" diaginertia="0.02 0.02 0.02"/>
        <geom type="box" pos="0 0 -0.085" size="0.03 0.1 0.03" rgba="0.92 0.92 0.92 1"/>
        <geom type="cylinder" pos="0 0 -0.15" size="0.035 0.035" rgba="0.8 0.8 0.8 1"/>
        <body name="left_finger" gravcomp="1" childclass="finger">
          <joint name="left_finger" axis="0 1 0"/>
          <geom pos="0 0.006 -0.025"/>
        </body>
        <body name="right_finger" gravcomp="1" childclass="finger">
          <joint name="right_finger" axis="0 -1 0"/>
          <geom pos="0 -0.006 -0.025"/>
        </body>
      </body>
      $objects
    </frame>
  </worldbody>

  <contact>
    <exclude body1="left_finger" body2="right_finger"/>
  </contact>
  <equality>
    <weld body1="command" body2="gripper" solref="0.02 1"/>
    <joint joint1="left_finger" joint2="right_finger" solref="0.01 1"/>
  </equality>
  <actuator>
    <position joint="left_finger" kp="1000" forcerange="-20 20"/>
    <position joint="right_finger" kp="1000" forcerange="-20 20"/>
  </actuator>
</mujoco>
