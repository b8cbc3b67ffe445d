# The baseline at Gaussian-MAE's size.
extends: paper
model: {backbone: plain, scalars: 384}
