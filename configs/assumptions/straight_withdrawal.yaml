# Open fingers that back away from around an object should do so along their own axis.
# To switch it off: policy.withdraw_straight=false.
policy:
  withdraw_straight: true
