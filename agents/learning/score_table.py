"""The result of `score`, for reading."""

from typing import Any

from maniegs.tables import format_table


def score_table(score: dict[str, Any]) -> str:
    policy = [
        [
            task,
            row["samples"],
            f"{100 * row['position_within_2cm']:.1f}",
            f"{1000 * row['position_median_m']:.1f}",
            f"{row['rotation_median_deg']:.1f}",
            f"{100 * row['gripper_accuracy']:.1f}",
        ]
        for task, row in [*score["tasks"].items(), ("all", score)]
    ]
    world = [
        [name, f"{row['psnr']:.2f}", f"{1000 * row['chamfer_m']:.1f}"]
        for name, row in score["world_model"].items()
        if row["psnr"] is not None
    ]
    header = ["task", "samples", "within 2 cm %", "median mm", "median deg", "gripper %"]
    return "\n\n".join(
        [format_table(header, policy), format_table(["next frame", "PSNR dB", "Chamfer mm"], world)]
    )
