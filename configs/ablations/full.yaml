# The cpu preset, for demos with four cameras besides the input's. One camera is too few to learn
# view-dependent colour, and it shows a turned object from a side that the policy has never seen.
extends: cpu
world: {views: 5}
policy: {templates: false}   # they would hide what a change does to the network
augment: {other_view: 0.5}
