"""Times the command line and the Python API, beside another installation if one is named, and prints a Markdown table.

Both get the same inputs: the paper is the other installation's own attention.claims.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from timing import easy_claims, run

_REPEATED_CALLS = """
import time, lemmacheck
for k in range(9):
    started = time.perf_counter()
    lemmacheck.check(f"lemma easy\\n  given x in real\\n  show (x + {k})^2 >= 4 * {k} * x", cache=False)
    print(time.perf_counter() - started)
"""
_PAPER = "import lemmacheck.claims as c; print(c.__path__[0] + '/papers/attention.claims')"


def long_proof(steps: int) -> str:
    given = "  given a in nat -> real\n  assume a(0) <= 0\n  assume forall k in nat: a(k + 1) <= a(k) + 1\n"
    lines = "".join(f"  have a({k}) <= {k}\n" for k in range(1, steps + 1))
    return f"lemma long\n{given}{lines}  show a({steps}) <= {steps}\n"


def printed(python: str, program: str) -> str:
    return subprocess.run([python, "-P", "-c", program], capture_output=True, text=True, check=True).stdout.strip()


def rows(folder: Path, paper: str, python: str) -> Iterator[tuple[str, float]]:
    def written(text: str) -> Path:
        (path := folder / "input.claims").write_text(text)
        return path

    def median(measure: Callable[[], float]) -> float:
        return sorted(measure() for _ in range(7))[3]

    check = partial(run, "check", cache=folder, python=python)
    one = written(easy_claims(1))
    yield "One easy claim from a cold start, median of 7", median(lambda: check(one, "--no-cache").seconds)
    calls = map(float, printed(python, _REPEATED_CALLS).split()[2:])
    yield "A call from Python, median of the third to the ninth", median(calls.__next__)
    yield "200 easy claims", check(written(easy_claims(200))).seconds
    yield "A proof of 50 easy steps", check(proof := written(long_proof(50))).seconds
    yield "The same from the cache", check(proof).seconds
    yield "attention.claims", check(paper).seconds
    yield "The same, from the cache", check(paper).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="PYTHON", help="the Python of another installation")
    beside = parser.parse_args().beside
    pythons = {"This version": sys.executable} | ({"The other": beside} if beside else {})
    paper, columns = printed(beside or sys.executable, _PAPER), []
    for python in pythons.values():
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(rows(Path(folder), paper, python)))
    print(f"| Run | {' | '.join(pythons)} |\n" + "| --- " * (1 + len(pythons)) + "|")
    for label in columns[0]:
        print(f"| {label} |", *(f"{column[label]:.2f} s |" for column in columns))


if __name__ == "__main__":
    main()
