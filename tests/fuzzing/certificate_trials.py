"""Damage to stored certificates, which between them call every rule.

A rule that accepts a wrong step is seldom caught by the verdict, because the later steps no longer fit. So each step
that survives the damage is also tested by itself.
"""

import json
import re
from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path

from fuzzing import reach
from fuzzing.damaging import damaged_step
from fuzzing.trials import Trial
from lemmacheck.checkers.kernel import records
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow
from lemmacheck.claims.core.terms import FALSE, TRUE, floor, function, lt, num, substitute, subterms
from lemmacheck.claims.syntax.reading.lexer import CLAIM_WORDS

_CALL = re.compile(rb'\[\s*"(\w+)",\s*+(?!null)')
_NAME = re.compile(rf"^(?:{'|'.join(CLAIM_WORDS)}) ([^\s\"]+)", re.MULTILINE)
_MOST_STEPS = 100
_DAMAGES = 3
_POINTS = 4
_NUMBERS = [Fraction(text) for text in ("0", "1", "-1", "2", "1/2", "-1/3", "3", "7/5", "-10", "1/100")]


def certificate_paths(folders):
    return [file for folder in folders for file in sorted(Path(folder).rglob("*.json"))]


class StoredCertificates:
    """A file is read when it is drawn."""

    def __init__(self, folders):
        self.calling = defaultdict(list)
        for path in certificate_paths(folders):
            for rule in {word.decode() for word in set(_CALL.findall(path.read_bytes()))} & reach.KERNEL_RULES:
                self.calling[rule].append(path)

    def draw(self, rule, random):
        """A proof that calls the rule, and a short one if one turns up."""
        found = []
        while len(found) < 3 and all(len(each["steps"]) > _MOST_STEPS for each in found):
            proofs = _proofs(json.loads(random.choice(self.calling[rule]).read_text()))
            calling = [proof for proof in proofs if any(step[0] == rule for step in proof["steps"])]
            found += random.sample(calling, min(len(calling), 1))
        return min(found, key=lambda each: len(each["steps"]))


def _proofs(certificate):
    """The claim and each of its lemmas, as a certificate in which the lemmas before it are left open."""
    lemmas = [{"statement": lemma["statement"]} for lemma in certificate["lemmas"]]
    for k, proof in enumerate([*certificate["lemmas"], certificate]):
        if "steps" in proof:
            own = {"verdict": "proved", "lemmas": [], "claim": _NAME.search(proof["statement"])[1]}
            if any(step[0] == "premise" for step in proof["steps"]):
                own |= {"verdict": "conditional", "lemmas": lemmas[:k]}
            yield proof if proof is certificate and not lemmas else {**certificate, **proof, **own}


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
    def run(self, stored):
        # Rules are drawn evenly, or nearly all the damage would go to the rules of logic.
        original = stored.draw(rule := self.random.choice(sorted(stored.calling)), self.random)
        self.concern(original["statement"])
        self.damage(original)
        for _ in range(_DAMAGES):
            position = self.random.choice([k for k, step in enumerate(original["steps"]) if step[0] == rule])
            with self.catching("damaging a step"):
                if (certificate := damaged_step(original, position, self.random)) != original:
                    self.concern(text := json.dumps(certificate))
                    self.counts["damaged certificates"] += 1
                    self.replay(json.loads(text), text)
                    self._test_step(certificate, position, rule)

    def _test_step(self, certificate, position, rule):
        theorems = []
        with suppress(Exception):  # The replay has already shown whether this is a rejection or a crash.
            theorems.extend(islice(records.read(certificate), position + 1))
        if len(theorems) >= position:
            reach.note("kernel rules given a damaged call", rule)
        if len(theorems) > position and all(step.rule not in ("solver", "premise") for step in steps(theorems[-1])):
            self._test(theorems[-1])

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
