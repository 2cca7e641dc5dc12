"""Damage to stored certificates, which between them call every rule.

A rule that accepts a wrong step is seldom caught by the verdict, because the later steps no longer fit. So each step
that survives the damage is also tested by itself.
"""

import json
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from fuzzing.damaging import damaged_step
from fuzzing.trials import Trial
from lemmacheck.checkers.kernel import records
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow
from lemmacheck.claims.core.terms import FALSE, TRUE, floor, function, lt, num, substitute, subterms

_LARGEST_FILE = 13_000
_POINTS = 4
_NUMBERS = [Fraction(text) for text in ("0", "1", "-1", "2", "1/2", "-1/3", "3", "7/5", "-10", "1/100")]


def stored_certificates(folders):
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.json"))]
    return [json.loads(file.read_text()) for file in files if file.stat().st_size < _LARGEST_FILE]


def _member(sort, numbers, random, arguments=()):
    if isinstance(sort, Arrow):
        return function([sort.source], lambda x: _member(sort.target, numbers, random, (*arguments, x)))
    value = num(random.choice(numbers))
    for x in (x for x in arguments if x.sort in (INT, REAL)):
        value = random.choice([value + x, value * x, value - x * x])
    if sort == BOOL:
        return lt(0, value) if arguments else random.choice([TRUE, FALSE])
    return floor(value) if sort == INT else value


class CertificateTrial(Trial):
    def run(self, certificates):
        # Rules are drawn evenly, or nearly all the damage would go to the rules of logic.
        rule = self.random.choice(sorted({step[0] for found in certificates for step in found["steps"]}))
        original = self.random.choice([c for c in certificates if any(step[0] == rule for step in c["steps"])])
        self.concern(original["statement"])
        self.damage(original)
        with self.catching("damaging a step"):
            if (certificate := damaged_step(original, rule, self.random)) != original:
                self.concern(text := json.dumps(certificate))
                self.counts["damaged certificates"] += 1
                self.replay(json.loads(text), text)
                self._test_steps(certificate, {theorem.formula for theorem in records.read(original)})

    def _test_steps(self, certificate, known):
        theorems = []
        with suppress(Exception):  # The replay has already shown whether this is a rejection or a crash.
            theorems.extend(records.read(certificate))
        for theorem in [theorem for theorem in theorems if theorem.formula not in known][:3]:
            if all(step.rule not in ("solver", "premise") for step in steps(theorem)):
                self._test(theorem)

    def _test(self, theorem):
        formula = theorem.formula
        written = [part.data for part in subterms(formula) if part.op == "num"]
        numbers = _NUMBERS + written + [x + Fraction(self.random.randint(-9, 9), 20) for x in written]
        variables, truths = sorted(formula.free, key=hash), set()
        for _ in range(_POINTS if variables else 1):
            point = {x: _member(x.sort, numbers, self.random) for x in variables}
            truths.add(truth := decide(substitute(formula, point)))
            if truth is False:
                self.report(f"the rule {theorem.rule} gave a false formula", f"{formula} at {point}")
                return
        self.counts["new steps that were accepted, and evaluated"] += True in truths
