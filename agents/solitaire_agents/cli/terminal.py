"""Progress bars and tables. Users' text is printed as it is, never read as markup."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from solitaire_agents.support.blame import printable

_LOG_SECONDS = 10


@contextmanager
def progress_bar(title: str, hidden: bool = False) -> Iterator[Callable[..., None]]:
    """Gives `show(done, total, note="")`. Without a terminal, it logs a line now and then."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = (TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn())
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=Console().is_terminal,
        disable=hidden or not console.is_terminal,
    )
    task, shown = bar.add_task("starting", total=None), time.monotonic()

    def show(done: int, total: int, note: str = "") -> None:
        nonlocal shown
        if time.monotonic() - shown >= (0.1 if console.is_terminal else _LOG_SECONDS):
            shown = time.monotonic()
            bar.update(task, completed=done, total=total, description=note)
            if not console.is_terminal and not hidden:
                console.print(f"{title}: {done:,}/{total:,} ({done / total:.0%}) {note}".rstrip())

    # Old releases of rich leave a blank line behind a bar that was never shown.
    with nullcontext() if bar.disable else bar:
        yield show


@contextmanager
def on_interrupt(advice: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        Console(stderr=True).print(Text(f"Interrupted. {advice}"), soft_wrap=True)
        raise


def print_table(title: str, header: list[str], rows: Iterable[list[str]], words: str = "") -> None:
    """Columns of figures are set to the right. `words` names one that only seems to be such."""
    table = Table(title=Text(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    cells = list(rows)
    for index, name in enumerate(header):
        numeric = index > 0 and any(row[index][:1] in tuple("0123456789+-<") for row in cells)
        side: Literal["left", "right"] = "right" if numeric and name != words else "left"
        table.add_column(name, justify=side, overflow="fold")
    for row in cells:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
