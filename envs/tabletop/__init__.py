"""A MuJoCo tabletop that needs no display and no other set-up."""
