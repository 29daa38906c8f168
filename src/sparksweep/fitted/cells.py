"""What one cell means: as text, as a number, as a moment or as a level.

The patterns are written in the syntax that Python and Java share, because the Spark stages use them too.
"""

import math
import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

SPACES = " \t\r\n\x00\u00a0"
TRUE, FALSE = ("true", "yes", "t", "y", "1"), ("false", "no", "f", "n", "0")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CENTURY_PIVOT = 69


def _number_pattern(mark: str, group: str) -> str:
    group = f"[{group} \u00a0\u202f'’]"
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{2}})+|(?:{group}[0-9]{{3}})*){group}[0-9]{{3}}|[0-9]+)"
    amount = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    money, unit = "[$€£¥₹][ \u00a0]?", "(?:[ \u00a0\u202f]?[$€£¥₹%])?"
    return rf"^(?:(?:[+−-]?(?:{money})?|{money}[−-]){amount}{unit}|\((?:{money})?{amount}{unit}\))$"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
DECORATION = {mark: f"[^0-9eE+−({mark}-]" for mark in NUMBER}
SIGNS = ("−(,", "--.")
NOT_FINITE = "(?i)^[+-]?(?:inf|infinity|nan|∞)$"
WHOLE = r"^(-?)0*([0-9]+?)(?:\.0*)?$"
MOMENT = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"([0-9]{4}|[0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ] ?([0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:[-/.,] ?| )([0-9]{4}|[0-9]{1,2})"
    r"(?:(?:T|,? +)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)? ?([ap]m)?"
    r" ?(?:(z|utc|gmt)|([+-])([0-9]{2}):?([0-9]{2})?)?)?$"
)

_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
_DECORATION = {mark: re.compile(pattern) for mark, pattern in DECORATION.items()}
_SIGNS, _WHOLE, _MOMENT = str.maketrans(*SIGNS), re.compile(WHOLE), re.compile(MOMENT)


def text(cell: Any) -> str | None:
    """The cell without surrounding space; `3` and `3.0` both give "3". None if there is nothing in it."""
    if isinstance(cell, str):
        return cell.strip(SPACES) or None
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, float | np.floating):
        return None if math.isnan(cell) else np.format_float_positional(cell + 0, trim="-")
    if isinstance(cell, list | dict | bytes | np.ndarray):
        raise ValueError("is not a single value")
    import pandas as pd  # only here, so that checking the settings does not wait for it

    return None if pd.isna(cell) else str(cell)


def is_number(written: str, decimal: str) -> bool:
    return _NUMBER[decimal].match(written) is not None


def number(written: str, decimal: str) -> float:
    # A model trained on decimal commas must still understand "1.5" in a request.
    for mark in dict.fromkeys((decimal, ".")):
        if is_number(written, mark):
            value = float(_DECORATION[mark].sub("", written).translate(_SIGNS))
            return value / 100 if "%" in written else value
    if re.match(NOT_FINITE, written):
        return math.nan
    raise ValueError("is not a number")


def date_fields(written: str) -> tuple[str, ...] | None:
    found = _MOMENT.match(written)
    return found.groups("") if found else None


def seconds(moment: date) -> float:
    """Seconds since 1970, taking a moment without a zone as UTC so that its clock time is kept."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return float(math.floor((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()))


def moment(written: str, day_first: bool | None) -> float:
    fields = date_fields(written)
    if fields is None:
        raise ValueError("is not a date")
    first, second, third, hour, minute, second_of_minute, half, _, sign, zone_hours, zone_minutes = fields
    year, month, day = _year_month_day(first, second, third, day_first)
    try:
        stamp = datetime(
            int(year) + (0 if len(year) == 4 else 2000 if int(year) < CENTURY_PIVOT else 1900),
            int(month) if month.isdigit() else MONTHS.index(month[:3].lower()) + 1,
            int(day),
            int(hour) % 12 + (12 if half.lower() == "pm" else 0) if half else int(hour or 0),
            int(minute or 0),
            int(second_of_minute or 0),
        )
    except ValueError:
        raise ValueError("is not a date") from None
    offset = int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60
    return seconds(stamp) - (-offset if sign == "-" else offset)


def _year_month_day(first: str, second: str, third: str, day_first: bool | None) -> tuple[str, str, str]:
    if first.isalpha():
        return third, first, second
    if len(first) == 4:
        return first, second, third
    if second.isalpha():
        return third, second, first
    if day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise ValueError("could have the day or the month first")
    if day_first or (day_first is None and int(first) > 12):
        return third, second, first
    return third, first, second


def level(written: str, match: str) -> str:
    """The form in which two spellings of one level are equal. `match` is exact, caseless, number or boolean."""
    key = (written if match == "exact" else written.lower()).replace("\u00a0", " ")
    if not key.isascii() and unicodedata.is_normalized("NFD", key):  # accents apart from their letters, as on macOS
        key = unicodedata.normalize("NFC", key)
    if match in ("number", "boolean"):
        key = _WHOLE.sub(r"\1\2", key)
    if match == "boolean":
        return "true" if key in TRUE else "false" if key in FALSE else key
    return key
