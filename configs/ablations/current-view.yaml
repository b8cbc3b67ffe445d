# Only the regressor learns: it reconstructs the current view, and predicts nothing.
extends: ablations/full
loss: {future_view: 0, chamfer: 0, semantic: 0}
