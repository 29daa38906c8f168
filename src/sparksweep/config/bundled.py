"""The folders that ship with sparksweep."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has them inside the package; a checkout has them at its top.
_TOP = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]
CONF, DATA = _TOP / "conf", _TOP / "data"
SCHEME = "bundled:"
DEFAULT_LABELS = {"bundled:titanic.csv": "Survived", "bundled:titanic_groups.csv": "survived"}
