# As dynamics.yaml, with an MLP of equal size in place of the equivariant dynamics.
# Unlike those, the MLP is not given the rigid motion that a held point would undergo.
extends: ablations/dynamics
world: {equivariant_dynamics: false}
