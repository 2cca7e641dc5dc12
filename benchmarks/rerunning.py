"""For each paper: a first run, a second from the cache, and `verify` beside the search that found its certificates."""

import argparse
import tempfile
from pathlib import Path

from timing import run

LIBRARY = Path(__file__).resolve().parent.parent / "claims" / "papers"


def measure(paper: Path, jobs: int, folder: Path) -> None:
    certificates = folder / "certificates"
    first = run("check", paper, "--json", "--jobs", jobs, "--certificates", certificates, cache=folder)
    second = run("check", paper, "--json", "--jobs", jobs, cache=folder)
    replay = run("verify", certificates, "--jobs", jobs)
    decided = [claim for claim in first.claims if claim["verdict"] != "open"]
    # The time of a search is that of one process, and `verify` keeps `jobs` of them busy.
    search = sum(part["seconds"] for claim in decided for part in (claim, *claim["steps"])) / jobs
    print(f"{paper.name}: {first.verdicts}")
    print(f"  first run   {first}")
    print(f"  second run  {second}: {second.seconds / first.seconds:.1%} of the first, {second.verdicts}")
    print(f"  verify      {replay}: {replay.seconds / search:.1%} of {search:.1f} s of search")
    print(f"              {replay.output.splitlines()[-1]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", type=Path, default=sorted(LIBRARY.glob("*.claims")))
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    for paper in arguments.papers:
        with tempfile.TemporaryDirectory() as folder:
            measure(paper, arguments.jobs, Path(folder))


if __name__ == "__main__":
    main()
