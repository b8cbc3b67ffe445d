"""Plain-text tables."""

from collections.abc import Sequence
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """Words in the `left` columns, figures in the others. Nothing is cut off or read as markup."""
    columns = [
        Column(Text(name), justify="left" if i < left else "right") for i, name in enumerate(header)
    ]
    table = Table(*columns, box=box.ASCII2, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    output = StringIO()
    Console(file=output, width=1000, color_system=None).print(table)
    return output.getvalue().rstrip()
