"""Times the command line: `--help`, one easy claim from a cold start, and many easy claims.

Run it with the Python in which lemmacheck is installed. Memory is measured on Linux only.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

COMMAND = [sys.executable, "-m", "lemmacheck"]
EASY_CLAIMS = [
    "given x, y in real\n  show (x + {k}*y)^2 = x^2 + 2*{k}*x*y + {k}^2*y^2",
    "given x in real\n  assume x >= {k}\n  show x^2 >= {k}*x",
    "given x in [0, {k}]\n  show 2*x + 1 <= 2*{k} + 1",
    "given x in real\n  show x^2 >= {k}*x",
]


def easy_claims(count: int) -> str:
    """All different: three true ones to each false one."""
    return "".join(f"lemma easy_{k}\n  {EASY_CLAIMS[(k - 1) % 4].format(k=k)}\n" for k in range(1, count + 1))


def median_seconds(*arguments: str, repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run([*COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def tree_kilobytes(pid: int) -> int:
    """The memory of a process and its descendants, with each shared page counted once."""
    total = 0
    with contextlib.suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        total += sum(tree_kilobytes(int(child)) for child in children)
    return total


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_many(file: Path, jobs: int) -> str:
    peak, started, cpu_before = 0, time.perf_counter(), cpu_seconds()
    with tempfile.TemporaryFile() as output:
        run = subprocess.Popen([*COMMAND, "check", str(file), "--no-cache", "--json", f"--jobs={jobs}"], stdout=output)
        while run.poll() is None:
            peak = max(peak, tree_kilobytes(run.pid))
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        output.seek(0)
        verdicts = Counter(claim["verdict"] for claim in json.load(output)["claims"])
    return f"{seconds:.1f} s ({cpu_seconds() - cpu_before:.1f} s of CPU), peak {peak / 1024:.0f} MB, {dict(verdicts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder, "one.claims"), Path(folder, "many.claims")
        one.write_text(easy_claims(1))
        many.write_text(easy_claims(arguments.claims))
        print(f"--help: {median_seconds('--help'):.2f} s", flush=True)
        print(f"one claim: {median_seconds('check', str(one), '--no-cache'):.2f} s", flush=True)
        print(f"{arguments.claims} claims, {arguments.jobs} jobs: {time_many(many, arguments.jobs)}")


if __name__ == "__main__":
    main()
