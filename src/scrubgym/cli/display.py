"""Tables on standard output; progress and warnings on standard error. No text is markup."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from scrubgym.wording import printable

_PIPED_WIDTH = 200


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for title in header:
        table.add_column(printable(title), overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def print_records(records: Sequence[Mapping[str, str]]) -> None:
    """A table with a column for each key that has a value in any record."""
    keys = dict.fromkeys(key for record in records for key in record)
    header = [key for key in keys if any(record.get(key) for record in records)]
    print_table(header, ([record.get(key, "") for key in header] for record in records))


def warn(message: str) -> None:
    print(f"scrubgym: warning: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the work done and the work in all."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    tenths = 0

    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)

        def advance(done: int, total: int) -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and 10 * done // total > tenths:
                tenths = 10 * done // total
                print(f"{title}: {done}/{total}", file=sys.stderr)

        yield advance


def working(title: str) -> AbstractContextManager[Callable[[int, int], None] | None]:
    """A progress bar for work whose size is not known ahead, so that a log gets no lines."""
    return progress_bar(title) if sys.stderr.isatty() else nullcontext()
