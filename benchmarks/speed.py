"""Times the command line: `--help`, one easy claim from a cold start, and many easy claims, twice over."""

import argparse
import tempfile
from pathlib import Path

from timing import Run, easy_claims, run


def median_run(*arguments: object, repeats: int = 7) -> Run:
    return sorted((run(*arguments) for _ in range(repeats)), key=lambda timed: timed.seconds)[repeats // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder, "one.claims"), Path(folder, "many.claims")
        one.write_text(easy_claims(1))
        many.write_text(easy_claims(arguments.claims))
        print(f"--help: {median_run('--help')}", flush=True)
        print(f"one claim: {median_run('check', one, '--no-cache')}", flush=True)
        for label in (f"{arguments.claims} claims, {arguments.jobs} jobs", "again, from the cache"):
            timed = run("check", many, "--json", "--jobs", arguments.jobs, cache=Path(folder), with_memory=True)
            print(f"{label}: {timed}, peak {timed.megabytes:.0f} MB, {timed.verdicts}", flush=True)


if __name__ == "__main__":
    main()
