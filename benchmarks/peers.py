"""Gives the same claims to lemmacheck, z3 and cvc5, in one run and with one time limit, and prints a Markdown table.

    python benchmarks/peers.py [--timeout SECONDS] [--beside PYTHON] [-v] PATH...

A PATH is a claims file whose claims say what they `expect`, or a folder of .smt2 files that state their `:status`.
lemmacheck gets no `witness` clause. The solvers get .smt2 files as they are, and claims in the words of
`lemmacheck export`, but with every function that they know by its own name, a logarithm as the inverse of exp, and no
duty to show that the claim has a value.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import cvc5
import z3
from timing import run

from lemmacheck.claims.core.terms import not_
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.formats.smtlib import Dialect, Encoding
from lemmacheck.run.library import usable_facts

COMMON = {"exp": "(exp {})", "sin": "(sin {})", "cos": "(cos {})"}
DIALECTS: dict[str, Dialect] = {
    "z3": COMMON | {"pi": "pi", "atan": "(atan {})", "tanh": "(tanh {})", "cosh": "(cosh {})", "sinh": "(sinh {})"},
    "cvc5": COMMON | {"pi": "real.pi", "atan": "(arctan {})"},
}
#: The clause with its continuation lines, which are indented further.
WITNESS = re.compile(r"^( *)witness .*(\n\1 +\S.*)*", re.MULTILINE)
VERDICTS = {"unsat": "proved", "sat": "refuted"}


class Case(NamedTuple):
    """`scripts` has each solver's input, and whether its `sat` would be about the claim itself."""

    name: str
    expected: str
    scripts: dict[str, tuple[str, bool]]


class Result(NamedTuple):
    verdict: str
    seconds: float


def cases(path: Path) -> Iterator[Case]:
    for file in sorted(path.glob("*.smt2")) if path.is_dir() else []:
        text = file.read_text(encoding="utf-8")
        if status := re.search(r"\(set-info :status (sat|unsat)\)", text):
            yield Case(file.stem, VERDICTS[status[1]], dict.fromkeys(DIALECTS, (text.replace(status[0], ""), True)))
    for problem in read_file(path, facts=usable_facts).problems if path.is_file() else []:
        if problem.claim.expect in VERDICTS.values():
            denial = not_(lower(problem).as_lemma)
            encodings = {solver: Encoding(denial, dialect) for solver, dialect in DIALECTS.items()}
            scripts = {solver: (found.script, not found.uninterpreted) for solver, found in encodings.items()}
            yield Case(problem.claim.name, str(problem.claim.expect), scripts)


def ask_z3(script: str) -> str:
    return str(z3.Z3_eval_smtlib2_string(z3.main_ctx().ref(), script))


def ask_cvc5(script: str) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("verbosity", "-1")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "case")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said


def answer(ask: Callable[[str], str], script: str, channel: Connection) -> None:
    started = time.perf_counter()
    said = ask(script)
    channel.send((said, time.perf_counter() - started))


def solver_result(solver: str, case: Case, timeout: float) -> Result:
    """In a process of its own, since the solvers overrun their limits. Starting it is not timed."""
    script, exact = case.scripts[solver]
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=answer, args=({"z3": ask_z3, "cvc5": ask_cvc5}[solver], script, sender))
    process.start()
    sender.close()
    try:
        said, seconds = receiver.recv() if receiver.poll(timeout) else ("", timeout)
    except EOFError:
        raise SystemExit(f"{solver} did not accept {case.name}") from None
    finally:
        process.kill()
        process.join()
    verdict = VERDICTS.get(said.strip(), "open")
    return Result("open" if verdict == "refuted" and not exact else verdict, seconds)


def own_results(path: Path, timeout: float, python: str) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as folder:
        source = path if path.is_dir() else Path(folder, path.name)
        if path.is_file():
            source.write_text(WITNESS.sub("", path.read_text(encoding="utf-8")), encoding="utf-8")
        claims = run("check", source, "--json", "--no-cache", "--jobs", 1, "--timeout", timeout, python=python).claims
    return {Path(c["file"]).stem if path.is_dir() else c["name"]: Result(c["verdict"], c["seconds"]) for c in claims}


def row(label: str, tool: str, pairs: list[tuple[Case, Result]]) -> str:
    cells = [label, tool]
    for verdict in VERDICTS.values():
        found = [result.verdict for case, result in pairs if case.expected == verdict]
        cells.append(f"{found.count(verdict)} of {len(found)}")
    cells.append(str(sum(result.verdict not in (case.expected, "open") for case, result in pairs)))
    times = [result.seconds for _, result in pairs]
    return f"| {' | '.join(cells)} | {statistics.median(times):.3f} | {statistics.mean(times):.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--timeout", type=float, default=10.0, help="seconds for each tool on each claim")
    parser.add_argument("-v", "--verbose", action="store_true", help="also list the claims that a tool misses")
    parser.add_argument("--beside", metavar="PYTHON", help="the Python of another installation of lemmacheck")
    arguments = parser.parse_args()
    pythons = {"lemmacheck": sys.executable} | ({"the other": arguments.beside} if arguments.beside else {})
    print("| Cases | Tool | True, proved | False, refuted | Wrong | Median s | Mean s |\n" + "| --- " * 7 + "|")
    for path in arguments.paths:
        if not (labelled := list(cases(path))):
            parser.error(f"{path} has no labelled case")
        own = {tool: own_results(path, arguments.timeout, python) for tool, python in pythons.items()}
        for tool in (*own, *DIALECTS):
            pairs = [
                (c, own[tool][c.name] if tool in own else solver_result(tool, c, arguments.timeout)) for c in labelled
            ]
            print(row(path.name, tool, pairs), flush=True)
            for case, result in pairs if arguments.verbose else []:
                if result.verdict != case.expected:
                    print(f"    {case.name}: {result.verdict}")


if __name__ == "__main__":
    main()
