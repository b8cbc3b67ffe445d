# The same encoder with its symmetry broken: each of gl(3)'s nine coordinates has its own weights.
extends: ablations/network
encoder: {tied_weights: false}
