from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "checkpoints/rlbench-cpu"
