"""Keep credentials out of what we print and log."""

import os
import re

HIDDEN = "***"
_SECRET = r"secret|passw|pwd|token|key|credential|auth|sig|sas"
_SECRET_SETTING = re.compile(rf"(?i){_SECRET}|Env\.|JavaOptions")
_USER_INFO = re.compile(
    r"(?<=://)[^/\s:@]*:(?![0-9]+(?:/|$))\S*(?=@)|(?<=http://)[^/\s]+(?=@)|(?<=https://)[^/\s]+(?=@)"
)
_PARAMETER = re.compile(rf"(?i)([?&;][\w.-]*(?:{_SECRET})[\w.-]*=)(?!\$\{{oc\.env:)[^&;\s'\"]+")
_VARIABLE = re.compile(r"\$\{oc\.env:\s*(\w+)[^}]*\}")
_SHORTEST = 4
_known: dict[str, str] = {}


def is_secret(spark_setting: str) -> bool:
    return bool(_SECRET_SETTING.search(spark_setting))


def shown(key: str, value: str) -> str:
    """A setting's unresolved value as it may be logged. What it hides is hidden from later messages too."""
    for variable in _VARIABLE.finditer(value):
        _known[os.environ.get(variable[1], "")] = variable[0]
    if key.startswith("spark.conf") and is_secret(key + (value if key == "spark.conf" else "")):
        if not _VARIABLE.fullmatch(value):
            _known[value] = HIDDEN
            return HIDDEN
    elif key == "spark" and is_secret(value):
        return HIDDEN
    return without_credentials(value)


def without_credentials(text: str) -> str:
    return _PARAMETER.sub(rf"\1{HIDDEN}", _USER_INFO.sub(HIDDEN, text))


def scrub(message: str) -> str:
    """For a message that a library wrote, and that may quote a resolved setting."""
    for secret in sorted(_known, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            message = message.replace(secret, _known[secret])
    return without_credentials(message)
