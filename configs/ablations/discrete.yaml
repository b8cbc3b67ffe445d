# With the paper's head: 1 cm cells and 5 degree Euler bins.
extends: ablations/full
policy: {head: discrete}
