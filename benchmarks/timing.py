"""Time a whole process, and watch the memory of all its descendants."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW_")} | {
    "MLFLOW_DISABLE_TELEMETRY": "true"
}


@dataclass
class Timed:
    seconds: float
    gigabytes: float
    output: str

    def figure(self, name):
        return float(re.findall(rf"{name} ([0-9.]+)", self.output)[-1])

    @property
    def model_uri(self):
        return re.search(r"Model: ([^\s,]+)", self.output)[1]


def python(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in [top, *top.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        timed = Timed(seconds, peak / 2**30, output.read())
    if process.returncode:
        sys.exit(timed.output)
    return timed


def sparksweep(folder, *arguments):
    return python(folder, "-m", "sparksweep", *arguments)
