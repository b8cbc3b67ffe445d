"""From the network's choice to an action that the robot can take."""
