"""The command line. Each command imports what it needs, so that it starts quickly."""

import json
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from maniegs.console import errors_as_messages, say
from maniegs.mae import commands as mae_commands
from maniegs.options import AsJson, Device, Overrides
from maniegs.splats import commands as splat_commands

app = typer.Typer(
    help="Teach a robot arm many tasks from a few demonstrations and a sentence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(mae_commands.app, name="mae")
app.add_typer(splat_commands.app, name="splat")

_DATA_HELP = "A folder of episode files, or an RLBench dataset."
_RUN_HELP = "A training folder, or one checkpoint in it."
_DEMOS = 20
_DEMOS_IN_DEMO = 50
# Its tools must be taken one way round, and a policy that is offered all four never learns which.
_FOR_THE_TABLETOP = ("policy.quarter_turns=false",)

Env = Annotated[str, Option(help="The simulator: tabletop or rlbench.")]
Tasks = Annotated[str | None, Option(help="Comma-separated names.  [default: all]")]
Episodes = Annotated[int, Option(min=1, help="Episodes a task.")]
Seed = Annotated[int, Option(min=0, help="Chooses the scenes within the split.")]
Split = Annotated[str, Option(help="train, val or test. No two splits share a scene.")]
Workers = Annotated[int, Option(min=1, help="Simulators that run side by side.")]
ImageSize = Annotated[
    int | None, Option(min=16, max=4096, help="RLBench: pixels a side.  [default: 128]")
]
Timeout = Annotated[
    float | None,
    Option(min=1, help="RLBench: seconds of silence that count as a hang.  [default: 300]"),
]
CameraTilt = Annotated[float | None, Option(help="Tabletop: cameras look down by so many degrees.")]
CameraRoll = Annotated[float | None, Option(help="Tabletop: they turn about their line of sight.")]
CameraOrbit = Annotated[float | None, Option(help="Tabletop: they go round the scene.")]
CameraShift = Annotated[
    tuple[float, float, float] | None,
    Option(metavar="X Y Z", help="Tabletop: they move (m)."),
]
SceneYaw = Annotated[float | None, Option(help="Tabletop: the scene turns by so many degrees.")]
DepthNoise = Annotated[float | None, Option(help="Tabletop: 1 gives a Kinect's noise and holes.")]


@app.command()
def demo(
    overrides: Overrides = None,
    out: Annotated[Path, Option(help="Where everything goes.")] = Path("runs/demo"),
    demos: Annotated[int, Option(min=1, help="Demonstrations a task.")] = _DEMOS_IN_DEMO,
    episodes: Episodes = 25,
) -> None:
    """Collect, train, evaluate and report on three tabletop tasks, in minutes."""
    from agents.config import load_config
    from envs.tabletop.tasks import BASIC_TASKS

    load_config("demo", overrides or ())  # a mistyped setting should not wait for the recording
    tasks = ",".join(BASIC_TASKS)
    collect(out=out / "data", tasks=tasks, episodes=demos)
    train(overrides, config="demo", data=out / "data", out=out / "train")
    evaluate(str(out / "train"), out=out / "eval", tasks=tasks, episodes=episodes, video=True)
    report([out / "eval"], "html", page := out / "report.html")
    say(f"Open {page} to see each episode")


@app.command()
def collect(
    out: Annotated[Path, Option(help="The folder for the episode files.")],
    env: Env = "tabletop",
    tasks: Tasks = None,
    episodes: Episodes = _DEMOS,
    seed: Seed = 0,
    split: Split = "train",
    cameras: Annotated[
        str | None, Option(help="Comma-separated.  [default: both; RLBench: front]")
    ] = None,
    extra_views: Annotated[
        int | None, Option(min=0, max=99, help="RLBench: views for the world model.  [default: 3]")
    ] = None,
    image_size: ImageSize = None,
    workers: Workers = 1,
    timeout: Timeout = None,
    camera_tilt: CameraTilt = None,
    camera_roll: CameraRoll = None,
    camera_orbit: CameraOrbit = None,
    camera_shift: CameraShift = None,
    scene_yaw: SceneYaw = None,
) -> None:
    """Record the expert. Run again, it resumes."""
    from envs.collect import collect
    from envs.simulators import find_simulator

    simulator = find_simulator(
        env,
        extra_views=extra_views,
        image_size=image_size,
        timeout=timeout,
        camera_tilt=camera_tilt,
        camera_roll=camera_roll,
        camera_orbit=camera_orbit,
        camera_shift=camera_shift,
        scene_yaw=scene_yaw,
    )
    chosen = simulator.choose_tasks(tasks or simulator.tasks_to_resume(out))
    shown = simulator.choose_cameras(cameras)
    collect(
        simulator, chosen, episodes, out, seed=seed, split=split, cameras=shown, workers=workers
    )
    say(f"{out} holds {', '.join(chosen)}. Episodes a task: {episodes}")


@app.command()
def inspect(
    data: Annotated[Path, Argument(help=_DATA_HELP)],
    as_json: AsJson = False,
    plot: Annotated[Path | None, Option(help="Draw each task's first episode here.")] = None,
) -> None:
    """Count and check a dataset's episodes."""
    from maniegs.data.dataset import read_dataset
    from maniegs.data.summary import summarise_dataset, summary_table

    episodes = read_dataset(data, quiet=True)
    summary = summarise_dataset(episodes)
    if plot is not None:
        from maniegs.data.pictures import plot_dataset

        for path in plot_dataset(episodes, plot):
            say(f"Drew {path}")
    print(_json(summary) if as_json else summary_table(summary))


@app.command()
def train(
    overrides: Overrides = None,
    config: Annotated[
        str | None,
        Option(help="tiny, demo, cpu, gpu, paper, or a YAML file.  [default: cpu, or gpu on one]"),
    ] = None,
    data: Annotated[
        Path | None, Option(help=f"{_DATA_HELP}  [default: new tabletop demos]")
    ] = None,
    val: Annotated[Path | None, Option(help="A second dataset, to validate on.")] = None,
    out: Annotated[Path | None, Option(help="The training folder.  [default: runs/CONFIG]")] = None,
    device: Device = None,
    init: Annotated[Path | None, Option(help="Start from the weights of this run.")] = None,
) -> None:
    """Learn one policy for all tasks in the data. Run again, it resumes."""
    from agents.config import load_config
    from agents.learning.train import train
    from maniegs.training import processes
    from maniegs.training.device import choose_device

    chosen_device = choose_device(device)
    if config is None and data is None:
        overrides = [*_FOR_THE_TABLETOP, *(overrides or ())]
    config = config or ("cpu" if chosen_device.type == "cpu" else "gpu")
    settings = load_config(config, overrides or ())
    out = out or Path("runs") / Path(config).stem
    with processes.joined(chosen_device) as own_device:
        if data is None and processes.is_first():
            collect(out=out / "data")
        processes.wait_for_all()
        last = train(settings, data or out / "data", out, val, own_device, init=init)
        say(f"The checkpoint is {last}")


@app.command()
def score(
    run: Annotated[Path, Argument(help=_RUN_HELP)],
    data: Annotated[Path, Option(help=_DATA_HELP)],
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Measure the policy and the world model on recorded episodes."""
    from agents.learning.score import score
    from agents.learning.score_table import score_table
    from maniegs.training.device import choose_device

    figures = score(run, data, choose_device(device))
    print(_json(figures) if as_json else score_table(figures))


@app.command()
def imagine(
    run: Annotated[Path, Argument(help=_RUN_HELP)],
    data: Annotated[Path, Option(help=_DATA_HELP)],
    out: Annotated[Path, Option(help="The folder for the pictures and the splat files.")],
    task: Annotated[str | None, Option(help="The task.  [default: the first]")] = None,
    episode: Annotated[int, Option(min=0, help="Which of the task's episodes.")] = 0,
    step: Annotated[int | None, Option(min=0, help="One step of it.  [default: all]")] = None,
    device: Device = None,
) -> None:
    """Draw what the world model makes of a recorded episode, and write its splats."""
    from agents.imagine import imagine

    for picture in imagine(run, data, out, task, episode, step, device):
        say(f"Drew {picture}")


@app.command("eval")
def evaluate(
    run: Annotated[str, Argument(help=f"{_RUN_HELP} Or: expert.")],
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
    release_fix: Annotated[
        bool | None, Option("--release-fix", help="RLBench: let go on every command to open.")
    ] = None,
    max_steps: Annotated[
        int | None, Option(min=1, help="RLBench: actions an episode.  [default: 25]")
    ] = None,
    image_size: ImageSize = None,
    timeout: Timeout = None,
    device: Device = None,
    part: Annotated[
        str, Option(metavar="I/N", help="Run one of N equal parts, which report joins.")
    ] = "1/1",
    camera_tilt: CameraTilt = None,
    camera_roll: CameraRoll = None,
    camera_orbit: CameraOrbit = None,
    camera_shift: CameraShift = None,
    scene_yaw: SceneYaw = None,
    depth_noise: DepthNoise = None,
) -> None:
    """Run a policy in closed loop, and report. Run again, it resumes."""
    from envs.evaluate import evaluate_in
    from envs.simulators import find_simulator

    simulator = find_simulator(
        env,
        release_fix=release_fix,
        max_steps=max_steps,
        image_size=image_size,
        timeout=timeout,
        camera_tilt=camera_tilt,
        camera_roll=camera_roll,
        camera_orbit=camera_orbit,
        camera_shift=camera_shift,
        scene_yaw=scene_yaw,
        depth_noise=depth_noise,
    )
    tasks = tasks or simulator.tasks_to_resume(out)
    trials = simulator.choose_trials(tasks, episodes, data, seed, split)
    contestant = None
    if run != "expert":
        from agents.agent import load_contestant

        contestant = load_contestant(Path(run), device)
    evaluate_in(
        simulator,
        trials,
        contestant,
        out,
        workers=workers,
        video=video,
        rephrase=rephrase,
        part=part,
    )
    report([out])


@app.command()
def report(
    results: Annotated[
        list[Path], Argument(help="Folders that eval wrote, or ManiGaussian's CSV files.")
    ],
    form: Annotated[Literal["table", "json", "md", "csv", "html"], Option("--format")] = "table",
    out: Annotated[Path | None, Option(help="Write to this file.")] = None,
    published: Annotated[
        bool, Option("--published", help="Set the published rows beside RLBench results.")
    ] = False,
) -> None:
    """Success rates with 95 % intervals, and how the runs compare."""
    from maniegs.reporting.report import save_report, write_up

    text = write_up(results, form, published)
    if out is None:
        print(text)
    else:
        save_report(text, out)


@app.command()
def doctor(env: Env = "tabletop") -> None:
    """Say what is installed, what is wrong, and how to mend it."""
    import agents.doctor
    import envs.doctor
    from maniegs.diagnosis import report_findings

    report_findings(chain(envs.doctor.findings(env), agents.doctor.findings()))


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=2)


def main() -> None:
    with errors_as_messages():
        app()


if __name__ == "__main__":
    main()
