"""The `solitaire-rl` command. Subcommands import what they need when run, so `--help` is quick."""

import os
import signal
import sys
import threading
import warnings
from collections import Counter
from typing import Any

import typer

from solitaire_agents.cli import (
    analyse,
    bench,
    check,
    compare,
    export,
    grade,
    listing,
    play,
    serve,
    solve,
    speed,
    suite,
    train,
    train_scorer,
    verify,
    watch,
)

app = typer.Typer(
    help="Solitaire games for reinforcement learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(listing.command)
app.command("train")(train.command)
app.command("bench")(bench.command)
app.command("suite")(suite.command)
app.command("verify")(verify.command)
app.command("compare")(compare.command)
app.command("analyse")(analyse.command)
app.command("grade")(grade.command)
app.command("export")(export.command)
app.command("solve")(solve.command)
app.command("check")(check.command)
app.command("watch")(watch.command)
app.command("play")(play.command)
app.command("serve")(serve.command)
app.command("speed")(speed.command)
app.command("train-scorer")(train_scorer.command)


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in one of the compiler's callbacks, so send it again."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)


def _say(kind: str, message: object) -> None:
    from solitaire_agents.support.blame import printable

    print(f"{kind}: {printable(message)}", file=sys.stderr)


def _warn_of_repeats(arguments: list[str]) -> None:
    """The parser keeps the last value of a flag, and says nothing."""
    group: Any = typer.main.get_command(app)
    command = group.commands.get(arguments[0]) if arguments else None
    flags = {name: flag for flag in (command.params if command else ()) for name in flag.opts}
    counts, words = Counter[Any](), iter(arguments[1:])
    for word in words:
        flag = flags.get(word.partition("=")[0]) if word.startswith("--") else None
        if flag and not flag.is_flag:
            counts[flag] += not flag.multiple
            next(words if "=" not in word else iter(()), None)
    for flag in (flag for flag, count in counts.items() if count > 1):
        _say("warning", f"{flag.opts[0]} is given more than once, and only the last counts")


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand. Bad input ends in one line on stderr, and exit status 1."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a legacy code page has no suit symbols
            stream.reconfigure(errors="replace")
    sys.unraisablehook = _repeat_lost_interrupt
    try:
        _warn_of_repeats(sys.argv[1:] if arguments is None else arguments)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *where: _say("warning", message)
            app(arguments, prog_name="solitaire-rl")
    except (ValueError, OSError, ImportError) as error:
        if os.environ.get("SOLITAIRE_TRACEBACK"):
            raise
        _say("error", error)
        sys.exit(1)
