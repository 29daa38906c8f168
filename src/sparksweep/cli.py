"""Arguments in, exit status out."""

import gc
import logging
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

from sparksweep import arguments
from sparksweep.config.secrets import scrub
from sparksweep.errors import UserError, reason


class Stopped(KeyboardInterrupt):
    """Its argument is the signal's number."""


def run() -> None:
    """The program: `main` in a process that is ours to set up and to end."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    if not os.environ.get("SPARKSWEEP_DEBUG"):
        warnings.simplefilter("ignore")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(200_000)  # imports make a million objects that all stay
    sys.setswitchinterval(0.0005)  # native fits give up the interpreter often, and must not wait long to get it back
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        status = main(sys.argv[1:])
    except Stopped as stopped:
        print("Stopped.", file=sys.stderr)
        status = 128 + stopped.args[0]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    logging.disable()  # Py4J logs every object that outlives the JVM
    if session := sys.modules.get("sparksweep.spark.session"):
        session.stop(gently=False)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # without waiting for fits that nobody needs any more


def _stop(number: int, _: FrameType | None) -> None:
    for each in (signal.SIGINT, signal.SIGTERM):  # `mlflow run` passes on a Ctrl-C that we have had already
        signal.signal(each, signal.SIG_IGN)
    raise Stopped(number)


def main(words: Sequence[str]) -> int:
    try:
        asked = arguments.parse(words)
        if asked.text:
            print(asked.text)
            return 0
        os.chdir(asked.caller)
        return _jobs(asked)
    except Exception as error:
        return _failed(error)


def _jobs(asked: arguments.Asked) -> int:
    import yaml

    from sparksweep import commands
    from sparksweep.config import compose, overrides

    jobs = overrides.jobs(asked.overrides) if asked.multirun else [asked.overrides]
    loaded: list[Any] = [compose.load(commands.SETTINGS[asked.command], job, asked.config_dir) for job in jobs]
    statuses: list[int] = []
    for settings in loaded:
        if asked.multirun:
            print(f"\nJob {len(statuses) + 1} of {len(jobs)}: {' '.join(settings.given.overrides)}")
        try:
            if asked.show_config:
                print(yaml.safe_dump(settings.given.config, sort_keys=False, allow_unicode=True), end="")
            statuses.append(0 if asked.show_config else commands.run(asked.command, settings, asked.multirun))
        except Exception as error:
            statuses.append(_failed(error))
    return min(filter(None, statuses), default=0)


def _failed(error: Exception) -> int:
    if os.environ.get("SPARKSWEEP_DEBUG"):
        print(scrub("".join(traceback.format_exception(error))), file=sys.stderr)
    if isinstance(error, UserError) or type(error).__module__.startswith("sparksweep"):
        message = str(error)
    elif isinstance(error, OSError):
        message = f"{reason(error)}. Check the path, its permissions and the free space."
    else:
        message = f"{type(error).__name__}: {reason(error)}\nSet SPARKSWEEP_DEBUG=1 to see where."
    print(scrub(message), file=sys.stderr)
    return 1
