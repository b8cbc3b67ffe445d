"""Running a policy in closed loop, and reporting on it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from commands.options import (
    RUN_HELP,
    ApiKey,
    Env,
    Episodes,
    Seed,
    Split,
    Tasks,
    Workers,
    with_simulator_options,
)
from maniegs.base.options import Device


@with_simulator_options("eval")
def evaluate(
    run: Annotated[str, Argument(help=f"{RUN_HELP} Or: expert, module:name or ws://HOST:PORT.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    env: Env = "tabletop",
    tasks: Tasks = None,
    episodes: Episodes = 25,
    data: Annotated[Path | None, Option(help="Use the scenes of these episodes.")] = None,
    seed: Seed = 0,
    split: Split = "test",
    workers: Workers = 1,
    video: Annotated[bool, Option("--video", help="Save a GIF of each episode.")] = False,
    rephrase: Annotated[
        bool, Option("--rephrase", help="Give each instruction in one of its other phrasings.")
    ] = False,
    until_done: Annotated[
        bool, Option("--until-done", help="The policy ends each episode, and is judged then.")
    ] = False,
    keyframes: Annotated[
        bool, Option("--keyframes", help="Ignore its paths: the simulator finds each way.")
    ] = False,
    device: Device = None,
    part: Annotated[
        str, Option(metavar="I/N", help="Run one of N equal parts, which report joins.")
    ] = "1/1",
    api_key: ApiKey = None,
    **options: Any,
) -> None:
    """Run a policy in closed loop, and report. Run again, it resumes."""
    from commands.policies import load_policy
    from envs.evaluate import evaluate_in
    from envs.simulators import find_simulator
    from maniegs.evaluation.rollout import Rules

    simulator = find_simulator(env, **options)
    trials = simulator.choose_trials(tasks, episodes, data, seed, split)
    policy = None if run == "expert" else load_policy(run, device, api_key)
    rules = Rules(rephrase, keyframes, until_done)
    evaluate_in(simulator, trials, policy, out, rules, workers=workers, video=video, part=part)
    report([out])


def report(
    results: Annotated[
        list[Path],
        Argument(
            help="Folders that eval wrote, or ManiGaussian's CSV files. NAME=PATH names a run, "
            "and runs with one name are seeds of one method."
        ),
    ],
    form: Annotated[
        Literal["table", "json", "md", "csv", "html"] | None,
        Option("--format", help="[default: by the name of --out, or table]"),
    ] = None,
    out: Annotated[Path | None, Option(help="Write to this file.")] = None,
    published: Annotated[
        bool,
        Option("--published", help="Set the published rows beside RLBench or Meta-World results."),
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace --out even if it is no earlier report.")
    ] = False,
) -> None:
    """Success rates with 95 % intervals, and how the runs compare."""
    from maniegs.reporting.report import save_report, write_up

    if out is None:
        print(write_up(results, form or "table", published))
    else:
        save_report(results, form, published, out, overwrite)
