"""Measures the search for repairs: python benchmarks/repairs.py FILE.claims ... [-k TEXT] [--timeout S] [--jobs N]

For each claim that is expected to fail, it prints the repairs that are offered. Then the share with a proved one.
The claims are checked without their `witness` clauses and without the other claims of their file.
"""

import argparse
from pathlib import Path

from lemmacheck.api.functions import findings_of
from lemmacheck.claims.syntax.reading import read_file


def measure(path: Path, select: str, timeout: float, jobs: int | None) -> None:
    problems = read_file(path).problems
    false = [p for p in problems if p.claim.expect in ("refuted", "ill-defined") and select in p.claim.name]
    definitions = {name: definition.text for problem in false for name, definition in problem.definitions.items()}
    text = "\n".join([*definitions.values(), *(problem.claim.text for problem in false)])
    findings = findings_of(text, timeout=timeout, jobs=jobs, cache=False, repair=True)
    proved = unrefuted = 0
    for found in findings.claims:
        verdicts = [repair.outcome.verdict for repair in found.repairs or ()]
        proved += "proved" in verdicts
        unrefuted += set(verdicts) == {"open"}
        print(f"{found.name} ({found.verdict})")
        for repair in found.repairs or ():
            print(f"  {repair.outcome.verdict:7} {repair.change}")
    print(
        f"{path.name}: of {len(false)} false claims, {proved} have a proved repair, "
        f"and {unrefuted} more an unrefuted one ({findings.seconds:.0f} s)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("-k", dest="select", default="")
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for path in arguments.paths:
        measure(path, arguments.select, arguments.timeout, arguments.jobs)


if __name__ == "__main__":
    main()
