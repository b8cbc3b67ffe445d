# The input always comes from the policy's own camera, as in the cpu recipe.
extends: ablations/full
augment: {other_view: 0}
