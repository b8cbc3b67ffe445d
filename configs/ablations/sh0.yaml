# Colours that look the same from every side.
extends: ablations/full
world: {sh_degree: 0}
