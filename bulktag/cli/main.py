"""The `bulktag` command: gathers the subcommands and turns expected failures into one message."""

import atexit
import gc
import io
import logging
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from bulktag.cli import commands
from bulktag.cli.output import printable
from bulktag.core.errors import BulktagError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}").register(app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"bulktag {version('bulktag')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the release.")] = False,
) -> None:
    """Find gene and protein names in PubMed, and keep them as plain Parquet."""


class _Messages(logging.Handler):
    """Looks `sys.stderr` up each time, because a progress bar replaces it while it draws."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def main() -> None:
    # NumPy's BLAS starts a thread a core on import, and nothing here uses it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # spares Python a last search for garbage, which takes a tenth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a locale's own may lack the α of TNF-α
    log = logging.getLogger("bulktag")
    log.setLevel(logging.INFO)
    log.addHandler(_Messages())
    try:
        app(prog_name="bulktag")
    except BulktagError as error:
        log.error("bulktag: %s", error)
        sys.exit(error.exit_status)
    except OSError as error:
        log.error("bulktag: %s%s.", f"{error.filename}: " if error.filename else "", error.strerror or error)
        sys.exit(1)
