"""How likely an action's position is to be the one that a demonstrator would have chosen."""

from agents.policy import Choice

HIT = 0.03  # metres


def confidence(choice: Choice) -> float:
    prediction = choice.prediction
    position = choice.action.pose.position.to(prediction.log_weights.device)
    chances = prediction.chance_near(position.expand(len(prediction.log_weights), 3), HIT)
    return float(chances.mean().clamp(0, 1))
