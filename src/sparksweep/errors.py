"""Failures that the user can mend, and the words for them."""

import difflib
import re
from collections.abc import Iterable


class UserError(Exception):
    """Says what is wrong, where, and what to do. The command line prints it without a traceback."""


def listed(names: Iterable[object], most: int = 12) -> str:
    words = [str(name) for name in names]
    return ", ".join(words[:most]) + (", ..." if len(words) > most else "")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def reason(error: BaseException) -> str:
    """One line from any library's exception. Spark and Java put the cause first and a stack after it."""
    java = getattr(error, "java_exception", None)
    try:
        words = str(java.toString() if java is not None else error).strip()
    except Exception:  # the JVM that held the message is gone
        words = ""
    words = [words, *re.findall(r"(?m)^[\w.]+Error: .*", words)][
        -1 if "Traceback (most" in words else 0
    ]  # an executor's
    line = re.split(r"\n|; line \d+ pos| SQLSTATE", words)[0][:500]
    return line or type(error).__name__
