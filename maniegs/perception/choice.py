"""The perception that a config asks for."""

from maniegs.perception.config import SceneConfig
from maniegs.perception.metric import MetricPerception
from maniegs.perception.perception import Perception
from maniegs.perception.pixelwise import PixelwisePerception


def perception_for(config: SceneConfig) -> Perception:
    return MetricPerception(config) if config.cell else PixelwisePerception(config)
