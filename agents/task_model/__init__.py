"""A request's demos as chains of steps, each in the frame of some thing; and following them."""
