# The same, with an MLP of equal size in place of the equivariant dynamics.
extends: ablations/dynamics
world: {equivariant_dynamics: false}
