"""Shows how time and memory grow with the number of claims, in a folder of papers with 100 easy claims each."""

import argparse
import tempfile
from pathlib import Path

from timing import easy_claims, run

PER_PAPER = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 3000, 10_000])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--scheduler", help="Search on this Dask cluster, whose CPU and memory are not counted.")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs, *(["--scheduler", arguments.scheduler] if arguments.scheduler else [])]
    for count in arguments.counts:
        with tempfile.TemporaryDirectory() as folder:
            for first in range(0, count, PER_PAPER):
                Path(folder, f"{first}.claims").write_text(easy_claims(min(PER_PAPER, count - first), first + 1))
            timed = run("check", folder, "--no-cache", "--json", *options, with_memory=True)
        each = f"{1000 * timed.cpu_seconds / count:.1f} ms of CPU a claim"
        print(f"{count} claims: {timed}, {each}, peak {timed.megabytes:.0f} MB, {timed.verdicts}", flush=True)


if __name__ == "__main__":
    main()
