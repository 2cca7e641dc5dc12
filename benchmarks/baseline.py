"""Compares each case's verdict, work and winning rules with those stored in baseline.tsv.

The wall clock is off, so the verdicts are the same on a busy machine. Exits with 1 if a verdict is lost or wrong.
"""

import argparse
import csv
import multiprocessing
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.calculus import formula_rules, function_rules  # noqa: F401 (so that every rule can be named)
from lemmacheck.checkers.elementary import rules  # noqa: F401
from lemmacheck.checkers.engine.registry import RULES, entries
from lemmacheck.claims.syntax import Problem, Show
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.library import fact, usable_facts
from lemmacheck.run.schedule import step_premises
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.decision import decide_within, load_library
from lemmacheck.workers.jobs import Job, Premise

HERE = Path(__file__).parent
BASELINE = HERE / "baseline.tsv"
SECONDS, QUICK = 10.0, 0.6
TRUE = ("proved", "conditional", "open")


class Row(NamedTuple):
    """`steps` counts those of the claim's steps that were decided, and `seconds` is work, steps included."""

    case: str
    verdict: str
    steps: int
    seconds: float
    rules: str


class Case(NamedTuple):
    name: str
    problem: Problem
    used: tuple[Premise, ...]


def cases(path: Path) -> list[Case]:
    """A used claim that is labelled true is taken on trust, so that each case stands alone."""
    document = read_file(path, facts=usable_facts)
    problems = {problem.claim.name: problem for problem in (*document.included, *document.problems)}
    usable = {
        name: Premise(problem, None)
        for name, problem in problems.items()
        if problem.claim.expect in TRUE and any(isinstance(clause, Show) for clause in problem.claim.clauses)
    }

    def premises(problem: Problem) -> Iterator[Premise]:
        yield from (Premise(fact(used.name), None, is_fact=True) for used in problem.claim.facts)
        yield from (usable[use.name] for use in problem.claim.uses if use.name in usable)

    return [Case(f"{path.stem}/{p.claim.name}", p, tuple(premises(p))) for p in document.problems]


def decided(case: Case) -> Row:
    """The claim's `witness` is withheld."""
    started, done = work.done(), list[tuple[Problem, Outcome]]()
    problem = replace(case.problem, claim=replace(case.problem.claim, witness=()))
    with room_to_recurse():
        for statement in (*(step.problem for step in derive_steps(problem)), problem):
            job = Job(statement, (*case.used, *step_premises(done)), SECONDS, is_step=statement is not problem)
            for outcome in decide_within(job, Budget.of(SECONDS)):
                if outcome.verdict in ("refuted", "ill-defined"):
                    break
            done.append((statement, outcome))
    outcomes = [outcome for _, outcome in done]
    *steps, last = ("proved" if outcome.verdict == "conditional" else outcome.verdict for outcome in outcomes)
    winners = sorted({name for outcome in outcomes for name in outcome.rules})
    return Row(
        case.name, last, sum(step != "open" for step in steps), round(work.done() - started, 2), " ".join(winners)
    )


def stored() -> dict[str, Row]:
    with BASELINE.open(newline="") as stream:
        rows = list(csv.reader(stream, delimiter="\t"))[1:]
    return {
        case: Row(case, verdict, int(steps), float(seconds), names) for case, verdict, steps, seconds, names in rows
    }


def _sample(rows: Iterable[Row]) -> set[str]:
    quick = sorted((row for row in rows if row.seconds < QUICK), key=lambda row: -row.seconds)
    return set({name: row.case for row in quick for name in row.rules.split()}.values())


def _in_worker(position: int) -> tuple[Row, float]:
    started = time.process_time()
    try:
        return decided(_chosen[position]), time.process_time() - started
    except Exception:
        traceback.print_exc()
        return Row(_chosen[position].name, "broke", 0, 0, ""), 0


def _change(case: Case, before: Row | None, row: Row) -> str:
    expected = case.problem.claim.expect
    if row.verdict not in ("open", expected, "proved" if expected in (*TRUE, "vacuous") else expected) and expected:
        return "WRONG"
    if before and (before.verdict != "open", before.steps) != (row.verdict != "open", row.steps):
        return "lost" if (before.verdict != "open", before.steps) > (row.verdict != "open", row.steps) else "gained"
    return "slower" if before and row.verdict != "open" and row.seconds > 2 * before.seconds + 1 else ""


_chosen: list[Case] = []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=sorted((HERE / "cases").glob("*.claims")))
    parser.add_argument(
        "-k", action="append", default=[], metavar="TEXT", help="only the cases with this in their names"
    )
    parser.add_argument("--only", action="append", default=[], metavar="VERDICT", help="only those stored with it")
    parser.add_argument("--sample", action="store_true", help="only the cheapest case of each rule, if that is quick")
    parser.add_argument("--without", metavar="RULE", help="switch it off, and run the cases that it wins")
    parser.add_argument("--unused", action="store_true", help="list the rules that win no stored case")
    parser.add_argument("--record", action="store_true", help="store the results")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options, known = parser.parse_args(), stored()
    if options.unused:
        winners = {name for row in known.values() for name in row.rules.split()}
        print(*sorted({rule.name for rule in RULES.values()} - winners), sep="\n")
        return 0
    sample = _sample(known.values()) if options.sample else None
    for case in (case for path in options.paths for case in cases(path) if sample is None or case.name in sample):
        row = known.get(case.name, Row(case.name, "open", 0, 0, ""))
        is_wanted = not options.k or any(text in case.name for text in options.k)
        is_won = not options.without or options.without in row.rules.split()
        if is_wanted and is_won and (not options.only or row.verdict in options.only):
            _chosen.append(case)
    for function in [function for function, rule in RULES.items() if rule.name == options.without]:
        RULES[function] = replace(RULES[function], when=lambda _: False)
        entries.cache_clear()
    os.environ["LEMMACHECK_RAISE"] = "1"
    load_library()
    changes, spent = Counter[str](), [0.0, 0.0]
    with multiprocessing.get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        for case, (row, processor) in zip(_chosen, pool.imap(_in_worker, range(len(_chosen))), strict=True):
            changes[change := _change(case, before := known.get(case.name), row)] += 1
            spent = [spent[0] + row.seconds, spent[1] + processor]
            if change:
                was = f" (was {before.verdict}, {before.steps} steps, {before.seconds} s)" if before else ""
                print(f"{change}: {row.case} is {row.verdict}, {row.steps} steps, {row.seconds} s{was}", flush=True)
            known[case.name] = row
    print(
        f"{len(_chosen)} cases: {changes['gained']} gained, {changes['lost']} lost, {changes['WRONG']} wrong.", end=" "
    )
    print("{:.0f} s of work took {:.0f} s of processor time.".format(*spent))
    if options.record:
        with BASELINE.open("w", newline="") as stream:
            csv.writer(stream, delimiter="\t", lineterminator="\n").writerows([Row._fields, *sorted(known.values())])
    return int(bool(changes["lost"] or changes["WRONG"]))


if __name__ == "__main__":
    sys.exit(main())
