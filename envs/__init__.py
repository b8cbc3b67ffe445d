"""Gymnasium environments with RLBench's observation and action. Importing registers them."""

import gymnasium

gymnasium.register("maniegs/Tabletop-v0", "envs.tabletop.env:TabletopEnv")
gymnasium.register("maniegs/MetaWorld-v0", "envs.metaworld.env:MetaWorldEnv")
# Its motion planner is randomised, and bounded by time.
gymnasium.register("maniegs/RLBench-v0", "envs.rlbench.env:RLBenchEnv", nondeterministic=True)
