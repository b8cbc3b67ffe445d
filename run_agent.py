"""The command line."""

import io
import sys

import typer

from commands import data, demo, doctor, evaluation, fetching, importing, learning, robot, serving
from maniegs.base.console import errors_as_messages
from maniegs.mae import commands as mae
from maniegs.splats import commands as splat

app = typer.Typer(
    help="Teach a robot arm many tasks from a few demonstrations and a sentence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(data.collect)
app.command()(robot.calibrate)
app.command("import")(importing.import_)
app.command()(data.inspect)
app.command()(learning.train)
app.command()(learning.score)
app.command()(learning.imagine)
app.command("eval")(evaluation.evaluate)
app.command()(evaluation.report)
app.command()(serving.serve)
app.command()(robot.run)
app.command()(fetching.fetch)
app.command()(doctor.doctor)
app.add_typer(mae.app, name="mae")
app.add_typer(splat.app, name="splat")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    with errors_as_messages():
        app()


if __name__ == "__main__":
    main()
