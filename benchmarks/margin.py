"""Measures the search for counterexamples: python benchmarks/margin.py [FILE.claims ...]

First the points a second at which margins are evaluated. Then, for each file, how many of the claims that are expected
to fail get a certified witness without their `witness` clause, and how soon. Times are CPU seconds of one process.
"""

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.reading import parse_problem, read_file
from lemmacheck.counterexamples.numeric.objective import Landscape
from lemmacheck.counterexamples.search import Search
from lemmacheck.run.library import usable_facts

CLAIMS = (
    "given x in [0, 1]; show exp(x) <= 1 + x + x^2",
    "given x in real; show log(cosh(x)) <= x^2 / 2",
    "given x in real; show abs(deriv(gelu, x)) <= 1.13",
    "given t in real; given p in [0, 1]; show log(1 - p + p * exp(t)) - p * t <= t^2 / 8",
    "given x, y in real^4; show norm(softmax(x) - softmax(y)) <= norm(x - y) / 2",
)
POINTS, REPEATS = 4000, 50
#: By effort: about what the search gets of a time limit of 10 seconds.
SECONDS = (1.2, 1.6, 2.0)


def points_a_second(text: str) -> float:
    """With every hypothesis, every condition of definedness and the estimates of rounding error."""
    landscape = Landscape(lower(parse_problem("\n".join(["claim c", *text.split("; ")]))))
    with quietly():
        space = landscape.space({})
        assert space is not None
        points = space.draw(Dice(np.random.default_rng(0), POINTS, (1, 1, 1, 1, 0), ()))
        started = time.process_time()
        for _ in range(REPEATS):
            landscape.margins(space, points)
    return POINTS * REPEATS / (time.process_time() - started)


def seconds_to_witness(problem: Problem) -> float | None:
    started = time.process_time()
    problem = replace(problem, claim=replace(problem.claim, witness=()))
    search = Search(problem, lower(problem))
    found = any(search.run(Budget.of(seconds, effort)) for effort, seconds in enumerate(SECONDS))
    return time.process_time() - started if found else None


def main() -> None:
    for text in CLAIMS:
        print(f"{points_a_second(text) / 1e6:5.1f} million points a second: {text}")
    for path in map(Path, sys.argv[1:]):
        false = [
            p for p in read_file(path, facts=usable_facts).problems if p.claim.expect in ("refuted", "ill-defined")
        ]
        times = {problem.claim.name: seconds_to_witness(problem) for problem in false}
        found = [seconds for seconds in times.values() if seconds is not None]
        print(f"{path.name}: {len(found)} of {len(times)}, median {statistics.median(found or [0]):.2f} s")
        if missed := [name for name, seconds in times.items() if seconds is None]:
            print(f"  missed: {' '.join(missed)}")


if __name__ == "__main__":
    main()
