# An object that is carried to a flat mark of a named colour could be carried to any other mark
# in the same way. It needs colour_names and table_height.
# To switch it off: augment.other_mark=0.
augment:
  other_mark: 0.6       # chance that a carry is aimed at another mark
