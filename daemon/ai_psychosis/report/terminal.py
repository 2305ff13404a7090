"""The view for a terminal. Everything goes in as Text, which Rich never reads as markup."""

from rich import box, table
from rich.console import Console
from rich.text import Text

from . import document
from .document import Items, Table
from .summary import Summary

WIDTH = 88


def show(summary: Summary, console: Console) -> None:
    width = min(WIDTH, console.width)
    for number, section in enumerate(document.sections(summary)):
        console.print(Text(f"\n{section.heading}", "bold cyan" if number else "bold underline"))
        for block in section.blocks:
            if isinstance(block, Table):
                console.print(_table(block))
            elif isinstance(block, Items):
                console.print(Text("\n".join(block.lines)), width=width)
            else:
                console.print(Text(block), width=width)


def _table(block: Table) -> table.Table:
    shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, heading in enumerate(block.head):
        shown.add_column(heading, justify="right" if number else "left", overflow="fold")
    for row in block.rows:
        shown.add_row(*map(Text, row))
    return shown
