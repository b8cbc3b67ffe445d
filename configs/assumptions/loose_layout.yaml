# The task stays the same when the distances between its objects change by a few centimetres.
# To switch it off: augment.warp=0.
augment:
  warp: 0.012           # metres: the amplitude of each wave that bends the layout
