"""The result of `score`, for reading."""

from typing import Any

from maniegs.base.tables import format_table


def score_table(score: dict[str, Any]) -> str:
    objects = f"objects alone, in {score['samples_with_moving_objects']} steps that move one"
    tables = [
        *(_policy_tables(score) if "tasks" in score else []),
        _world_table("next frame", score["world_model"]),
        _world_table(objects, score["world_model_objects"]),
        *(_motion_table(kind, figures) for kind, figures in score["motion"].items()),
    ]
    return "\n\n".join(filter(None, tables))


def _policy_tables(score: dict[str, Any]) -> list[str]:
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
    header = ["task", "samples", "within 2 cm %", "median mm", "median deg", "gripper %"]
    return [
        format_table(header, policy),
        *(_grip_table(kind, score) for kind in ("grasps", "releases") if score[kind]),
    ]


def _motion_table(kind: str, figures: dict[str, Any]) -> str:
    columns = {
        "moving: mean mm": ("moving_error_m", 1000),
        "median mm": ("moving_median_error_m", 1000),
        "resting: under 5 mm %": ("resting_within_5mm", 100),
        "after 4 steps: mean mm": ("chained_error_m", 1000),
    }
    rows = [
        [name, *("-" if row[k] is None else f"{unit * row[k]:.1f}" for k, unit in columns.values())]
        for name, row in figures.items()
    ]
    return format_table([f"true motion, {kind}", *columns], rows)


def _grip_table(kind: str, score: dict[str, Any]) -> str:
    rows = [
        [
            task,
            row["samples"],
            *(f"{1000 * row[key]:.1f}" for key in ("position_median_m", "position_p90_m")),
            *(f"{row[key]:.1f}" for key in ("rotation_median_deg", "rotation_p90_deg")),
        ]
        for task, figures in [*score["tasks"].items(), ("all", score)]
        if (row := figures[kind])
    ]
    return format_table([kind, "samples", "median mm", "p90 mm", "median deg", "p90 deg"], rows)


def _world_table(title: str, figures: dict[str, Any]) -> str:
    rows = [
        [name, f"{row['psnr']:.2f}", f"{1000 * row['chamfer_m']:.1f}"]
        for name, row in figures.items()
        if row["psnr"] is not None
    ]
    return format_table([title, "PSNR dB", "Chamfer mm"], rows) if rows else ""
