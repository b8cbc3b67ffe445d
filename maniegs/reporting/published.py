"""RLBench figures from table 3 of the E3DGS paper, and ManiGaussian's groups of the ten tasks."""

TASKS = (
    "close_jar",
    "open_drawer",
    "sweep_to_dustpan_of_size",
    "meat_off_grill",
    "turn_tap",
    "slide_block_to_color_target",
    "put_item_in_drawer",
    "reach_and_drag",
    "push_buttons",
    "stack_blocks",
)
GROUPS = {
    "Planning": ("push_buttons", "meat_off_grill"),
    "Long": ("stack_blocks", "put_item_in_drawer"),
    "Tools": ("slide_block_to_color_target", "reach_and_drag", "sweep_to_dustpan_of_size"),
    "Motion": ("turn_tap",),
    "Screw": ("close_jar",),
    "Occlusion": ("open_drawer",),
}
_ROWS = {
    "PerAct": (18.7, 54.7, 0.0, 40.0, 38.7, 18.7, 2.7, 5.3, 18.7, 6.7),
    "PerAct, 4 cameras": (21.3, 44.0, 0.0, 65.3, 46.7, 16.0, 6.7, 12.0, 9.3, 5.3),
    "GNFactor": (25.3, 76.0, 28.0, 57.3, 50.7, 20.0, 0.0, 37.3, 18.7, 4.0),
    "ManiGaussian": (28.0, 76.0, 64.0, 60.0, 56.0, 24.0, 16.0, 92.0, 20.0, 12.0),
    "E3DGS": (16.0, 88.0, 80.0, 72.0, 60.0, 24.0, 36.0, 92.0, 32.0, 4.0),
}
RATES = {method: dict(zip(TASKS, row, strict=True)) for method, row in _ROWS.items()}
CONDITIONS = (
    "Published rows are from table 3 of the E3DGS paper. They ran on the stock CoppeliaSim, in "
    "their own scenes and with no departure from the protocol: another build is not the same test."
)
