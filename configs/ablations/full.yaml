# The cpu recipe, for demos with four views beside the input. One view cannot identify
# view-dependent colour, and shows a turned object from a side that the policy has never seen.
extends: cpu
world: {views: 5}
augment: {other_view: 0.5}
