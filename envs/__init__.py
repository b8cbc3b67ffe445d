"""Gymnasium environments with RLBench's observation and action. Importing registers them."""

import gymnasium

gymnasium.register("maniegs/Tabletop-v0", entry_point="envs.tabletop.env:TabletopEnv")
