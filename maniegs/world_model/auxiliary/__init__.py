"""The paper's heads and losses on the policy's encoder. They shape its features in training.

That encoder has read the sentence, so they foresee what a demo does, and not what an action does.
"""
