"""Java's class-data archive, which spares each start the parsing of some twenty thousand classes.

A job lists the classes that it loads. If the archive lacks many of them, a detached process of the lowest priority
builds a new one for the jobs to come. Java checks an archive before using it, and ignores one that does not fit.
"""

import hashlib
import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

_MANY_CLASSES, _BUILD_SECONDS, _KEPT = 1500, 600, 3
_BUILD = (
    'nice -n 19 "$1" -Xshare:dump -XX:+UseSerialGC -XX:SharedClassListFile="$2.building" '
    '-XX:SharedArchiveFile="$2.new" -cp "$3" && mv -f "$2.new" "$2" && mv -f "$2.building" "$2.classes"'
)


class Archive:
    def __init__(self, java: str, jars: Path, listing: Path) -> None:
        versions = [(path.resolve(), path.stat().st_mtime) for path in (Path(java), jars) if path.exists()]
        name = hashlib.sha256(repr(versions).encode()).hexdigest()[:16]
        self._file = platformdirs.user_cache_path("sparksweep") / f"{name}.jsa"
        self._java, self._listing = java, listing
        self._wanted = os.environ.get("SPARKSWEEP_CLASS_ARCHIVE") != "0"

    @property
    def options(self) -> str:
        using = f'"-XX:SharedArchiveFile={self._file}"' if self._file.exists() else ""
        return f"{using} -Xshare:auto -XX:DumpLoadedClassList={self._listing}" if self._wanted else ""

    def refresh(self, class_path: str) -> None:
        building, known = Path(f"{self._file}.building"), Path(f"{self._file}.classes")
        with suppress(OSError):  # it only ever saves time
            archived = _classes(known) if self._file.exists() else {}
            classes = archived | _classes(self._listing)
            if len(classes) < len(archived) + _MANY_CLASSES:
                return
            if building.exists() and building.stat().st_mtime < time.time() - _BUILD_SECONDS:
                building.unlink()
            building.parent.mkdir(parents=True, exist_ok=True)
            with building.open("x") as file:  # which one job alone can do
                file.write("\n".join(sorted(classes, key=lambda line: line.startswith("@"))) + "\n")
            for old in sorted(building.parent.glob("*.jsa"), key=lambda file: -file.stat().st_mtime)[_KEPT:]:
                old.unlink()
            nowhere = subprocess.DEVNULL
            command = ["sh", "-c", _BUILD, "sh", self._java, str(self._file), class_path]
            subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/", start_new_session=True)


def _classes(listing: Path) -> dict[str, None]:
    """Without the ids, so that lists can be joined, and without a last line that may be half written."""
    return dict.fromkeys(
        re.sub(r" id: .*", "", line) for line in listing.read_text().split("\n")[:-1] if " source: " not in line
    )
