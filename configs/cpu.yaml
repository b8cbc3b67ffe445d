# The default without a GPU. A file that names nothing under `extends` starts from this one.
# Each assumption's file says how to switch it off.
extends:
  - method
  - robots/panda
  - sizes/small
  - assumptions/table_height
  - assumptions/colour_names
  - assumptions/straight_withdrawal
  - assumptions/upright_faces
  - assumptions/fixed_heights
  - assumptions/retried_grasps
  - assumptions/no_waiting
