from maniegs.perception.choice import perception_for


def prepare_frame(observation, scene):
    return perception_for(scene).frame(observation)


def label_pixels(view, observation, scene):
    return perception_for(scene).label(view, observation).parts
