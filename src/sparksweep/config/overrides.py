"""Overrides as people type them.

Hydra's grammar rejects the commas, brackets and scripts that ordinary paths, names and SQL have, so the settings that
hold such text are taken as written.
"""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from sparksweep.errors import UserError

GROUPS = ("fill", "scaler", "model", "experiment")
_TEXT = re.compile(
    r"data\.(path|label|id|positive|separator|encoding|decimal)|split\.group|registry\.name|tracking\.experiment"
    r"|spark\.(master|scratch|conf\..+)|features\.(derive|rates)\..+|model_uri|input|output|name|folder"
)
_NAMES = re.compile(r"data\.(columns|drop|keep|categorical|missing)|features\.codes\..+|fill\.\w+\.by")
_OPEN_SECTION = re.compile(r"(spark\.conf|features\.(?:derive|rates|codes))\.(.+)", re.DOTALL)
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_INTERPOLATION = re.compile(r"(\\*)\$\{(?!oc\.\w+:|(?:data|split|search|spark|registry|tracking)\.)")


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def jobs(overrides: Sequence[str]) -> list[list[str]]:
    """The jobs of a multirun: every combination of the comma-separated values."""
    return [list(job) for job in product(*map(_choices, overrides))]


def _choices(override: str) -> list[str]:
    key, _, value = override.partition("=")
    if _is_written(override):
        pattern = rf"(?:{_QUOTED}|\[(?:{_QUOTED}|[^\]])*\]|\([^()]*\)|[^,])+"
        return [f"{key}={choice}" for choice in re.findall(pattern, value) or [value]]
    try:
        parsed = OverridesParser.create().parse_override(override)
        return [f"{key}={v}" for v in parsed.sweep_string_iterator()] if parsed.is_sweep_override() else [override]
    except HydraException:
        return [override]  # composing it gives the message


def _is_written(override: str) -> bool:
    key = key_of(override)
    return not override.startswith("~") and bool(_TEXT.fullmatch(key) or _NAMES.fullmatch(key))


def divide(overrides: Sequence[str]) -> tuple[list[str], list[tuple[list[str], Any]]]:
    """Those that Hydra parses, and the path and value of those taken as written."""
    for_hydra, written = [], []
    for override in overrides:
        key, value = key_of(override), override.partition("=")[2]
        if key.partition(".")[0] == "hydra":
            raise UserError(f"Unknown setting {key!r}. sparksweep has no Hydra launcher or output folder to configure.")
        if "=" not in override and not override.startswith("~"):
            raise UserError(f"{override!r} is not a setting. Write key=value, such as data.path=table.csv.")
        if _is_written(override):
            section = _OPEN_SECTION.fullmatch(key)
            path = [*section[1].split("."), section[2]] if section else key.split(".")
            written.append((path, _names(value) if _NAMES.fullmatch(key) else _text(value)))
        elif override.startswith("~"):
            for_hydra.append(override)
        else:
            # The typed settings refuse unknown keys with a better message than Hydra's, so no key needs a "+".
            for_hydra.append(f"{'' if key in GROUPS else '++'}{key}={value}")
    return for_hydra, written


def _text(value: str) -> str | None:
    return None if value == "null" else _literal(value)


def _names(value: str) -> list[str] | None:
    if not (value.startswith("[") and value.endswith("]")):
        return None if value == "null" else [_literal(value)]
    items = re.findall(rf"\s*({_QUOTED}(?=\s*(?:,|$))|[^,\s][^,]*)", value[1:-1])
    return [_literal(item.strip()) for item in items]


def _literal(value: str) -> str:
    if re.fullmatch(_QUOTED, value):
        value = value[1:-1].replace("\\" + value[0], value[0])
    return _INTERPOLATION.sub(r"\1\1\\${", value)
