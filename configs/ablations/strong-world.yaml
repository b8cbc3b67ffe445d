# The auxiliary losses weigh five times as much.
extends: ablations/full
loss: {current_view: 100, future_view: 100, chamfer: 25, semantic: 0.5}
