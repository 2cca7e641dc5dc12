"""Round trips through the printer of core terms: lower each clause, print it, and read it back.

Usage: python benchmarks/notation.py [-v] FILE...
"""

import gc
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.notation import delaborate
from lemmacheck.checkers.notation.context import ELLIPSIS
from lemmacheck.claims.core.terms import TRUE, Term
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Stage, Statement, lower
from lemmacheck.claims.syntax import Assume, Expr, Show
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression, read_file
from lemmacheck.claims.syntax.traversal import walk
from lemmacheck.run.library import usable_facts

RESULTS = ("the user's text", "the same normal form", "another normal form", "unreadable", "cut short")


def clauses(path: Path) -> Iterator[tuple[Statement, Stage, Expr]]:
    """Those that lowering does not decide by itself."""
    for problem in read_file(path, facts=usable_facts).problems:
        statement = lower(problem)
        for stage in statement.stages if not statement.unsupported else ():
            if isinstance(stage.node, Assume | Show) and stage.formula.args:
                yield statement, stage, stage.node.proposition


def result(text: Expr, statement: Statement, stage: Stage, written: Expr) -> str:
    if ELLIPSIS in walk(text):
        return "cut short"
    if show(text) == show(written):
        return "the user's text"
    try:
        with statement.lowering.captured():
            again = statement.lowering.proposition(parse_expression(show(text)), statement.stages[-1].scope)
    except InputError:
        return "unreadable"
    return "the same normal form" if normal(again) is normal(stage.formula) else "another normal form"


def forms(formula: Term) -> Iterator[tuple[str, Term]]:
    yield "as lowered", formula
    try:
        if normal(formula).args:
            yield "in normal form", normal(formula)
    except Rejected:
        return


def main(paths: list[str], verbose: bool) -> None:
    delaborate(TRUE)  # Builds the vocabulary.
    gc.disable()  # One process holds every claim's terms here, so a collection would dwarf the call that it falls in.
    counts: dict[str, Counter[str]] = {}
    seconds: dict[str, list[float]] = {}
    for statement, stage, written in (clause for path in paths for clause in clauses(Path(path))):
        for form, term in forms(stage.formula):
            for known in (statement, None):
                row = f"{form}, {'with' if known else 'without'} the statement"
                started = time.process_time()
                text = delaborate(term, known)
                seconds.setdefault(row, []).append(time.process_time() - started)
                counts.setdefault(row, Counter())[found := result(text, statement, stage, written)] += 1
                if verbose and found != RESULTS[0]:
                    print(f"{row}: {found}\n  {show(written)}\n  {show(text)}")
    print(f"| Clauses | All | {' | '.join(name.capitalize() for name in RESULTS)} | Median | Slowest |")
    for row, count in counts.items():
        times = sorted(seconds[row])
        cells = [count.total(), *(count[name] for name in RESULTS)]
        cells += [f"{1000 * time:.1f} ms" for time in (times[len(times) // 2], times[-1])]
        print(f"| {row.capitalize()} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    with room_to_recurse():
        main([argument for argument in sys.argv[1:] if argument != "-v"], "-v" in sys.argv)
