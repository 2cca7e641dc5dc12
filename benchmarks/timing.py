"""Runs the command line and measures it. Memory is measured on Linux only."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EASY_CLAIMS = [
    "given x, y in real\n  show (x + {k}*y)^2 = x^2 + 2*{k}*x*y + {k}^2*y^2",
    "given x in real\n  assume x >= {k}\n  show x^2 >= {k}*x",
    "given x in [0, {k}]\n  show 2*x + 1 <= 2*{k} + 1",
    "given x in real\n  show x^2 >= {k}*x",
]


def easy_claims(count: int, first: int = 1) -> str:
    """All different: three true ones to each false one."""
    return "".join(f"lemma easy_{k}\n  {EASY_CLAIMS[(k - 1) % 4].format(k=k)}\n" for k in range(first, first + count))


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    #: At the peak, over all processes.
    megabytes: float
    output: str

    @property
    def claims(self) -> list[dict[str, Any]]:
        return list(json.loads(self.output)["claims"])

    @property
    def verdicts(self) -> dict[str, int]:
        return dict(Counter(claim["verdict"] for claim in self.claims))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU)"


def run(*arguments: object, cache: Path | None = None, with_memory: bool = False, python: str = sys.executable) -> Run:
    environment = {**os.environ, **({"XDG_CACHE_HOME": str(cache)} if cache else {})}
    command = [python, "-P", "-m", "lemmacheck", *map(str, arguments)]
    peak, started, cpu_before = 0, time.perf_counter(), _cpu_seconds()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(command, stdout=output, env=environment) as process:
            while with_memory and process.poll() is None:
                peak = max(peak, _tree_kilobytes(process.pid))
                time.sleep(0.2)
        seconds = time.perf_counter() - started
        output.seek(0)
        return Run(seconds, _cpu_seconds() - cpu_before, peak / 1024, output.read())


def _tree_kilobytes(pid: int) -> int:
    """The memory of a process and its descendants, with each shared page counted once."""
    total = 0
    with contextlib.suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        total += sum(_tree_kilobytes(int(child)) for child in children)
    return total


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
