"""What this machine, or the container that we run in, has to offer."""

import os
from pathlib import Path

import psutil

_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory() -> int:
    """Bytes that a job may plan with. SPARKSWEEP_MEMORY_MB sets it on a shared machine."""
    if megabytes := os.environ.get("SPARKSWEEP_MEMORY_MB"):
        return int(float(megabytes) * 2**20)
    limits = [text for path in _LIMITS if path.exists() and (text := path.read_text().strip()).isdigit()]
    return min([psutil.virtual_memory().available, *map(int, limits)])


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
