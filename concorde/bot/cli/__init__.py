"""The `concorde` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from concorde.bot.cli import answer, chat, lines, log, models, reinflect, serve, study, telegram
from concorde.normalizer import ConcordeError

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (
    chat.chat,
    answer.answer,
    lines.normalize,
    lines.agree,
    lines.predict,
    reinflect.reinflect,
    telegram.telegram,
    serve.serve,
    models.train,
    models.evaluate,
):
    app.command()(command)
app.add_typer(study.app, name="study")
app.add_typer(log.app, name="log")


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """A chatbot for inflected languages: it thinks in lemmas, then inflects its reply. Start with `concorde chat`."""
    if version:
        from importlib.metadata import version as installed

        print(f"concorde {installed('concorde-chat')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main() -> None:
    """Run a command. A user's mistake ends in one line on standard error, never a traceback."""
    # Torch's threads spin while they wait, which is many times slower as soon as another process wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "30000")
    # Models and caches are millions of objects with no cycles, which the collector would go through again and again.
    gc.set_threshold(100_000, 20, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="%(message)s")
    # Of the processes that torchrun starts, only the first reports.
    logging.getLogger("concorde").setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        status = app(prog_name="concorde", standalone_mode=False)
    except typer.Abort:
        status = 128 + signal.SIGINT
    except ConcordeError as error:
        status = _fail(str(error))
    except typer.TyperException as error:
        status = _fail(f"{error.format_message().rstrip('.')}. See `concorde --help`.", 2)
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}; check the path." if error.filename else str(error))
    sys.exit(status)


def _fail(message: str, status: int = 1) -> int:
    print(f"concorde: {' '.join(message.split())}", file=sys.stderr)
    return status
