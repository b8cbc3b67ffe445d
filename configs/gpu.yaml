# The default with a GPU: the cpu recipe, larger.
extends: [cpu, sizes/large]
