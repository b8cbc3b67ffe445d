# Sentences name colours by RLBench's 20 names, and objects have those pure colours.
# To switch it off: text.colour_words=0. Colour words are then learned like any other.
text:
  colour_words: 3       # so many are matched with the scene by their RGB values
augment:
  recolour: 0.8         # chance that RGB channels and colour words are permuted
  repaint: 0.5          # chance that another body gets a colour near a named one
