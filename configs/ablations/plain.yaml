# Without equivariance: the same patches go straight to a deeper PerceiverIO, of about the same size.
extends: ablations/full
encoder: {lift: false, blocks: 0}
policy: {latents: 64, depth: 3, faces: false}
