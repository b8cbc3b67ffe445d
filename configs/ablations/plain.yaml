# Without equivariance, and also without the encoder's blocks and the upright faces.
# The same patches go straight to a deeper PerceiverIO, which keeps the size about the same.
extends: ablations/full
encoder: {lift: false, blocks: 0}
policy: {latents: 64, depth: 3, faces: false}
