# The cpu preset with the auxiliary heads, for demos with four cameras besides the input's. One camera
# is too few to learn view-dependent colour, and it never shows the far side of a turned object.
extends: cpu
world: {views: 5}
loss: {world_samples: 2}
policy: {templates: false, done: false}   # they would hide what a change does to the network
augment: {other_view: 0.5}
