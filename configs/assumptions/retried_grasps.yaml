# Fingers that close fully have missed an object over 2 cm thick, and the grasp can be tried again.
# To switch it off: augment.missed_grasp=0.
augment:
  missed_grasp: 0.25    # chance that a grasp is shown as missed
