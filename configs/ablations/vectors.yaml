# Channels carry vectors alone, in place of whole gl(3) matrices.
extends: ablations/network
encoder: {vectors_only: true}
