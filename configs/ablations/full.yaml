# The cpu recipe, with four views beside the input: one cannot identify view-dependent colour.
world: {views: 5}
