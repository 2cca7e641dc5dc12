"""Random claims about a vector of any length, against an interpreter whose guards are Python's control flow."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from core_tools import BEYOND, NO_VALUE, meaning, statement
from reference import Generator, seeds

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import function, num, substitute
from lemmacheck.claims.lowering.values import select

GIVEN = "given n in size, i, j in int, t in real, x in real^n;"


class NoValue(Exception):
    pass


class Expression(NamedTuple):
    text: str
    run: Callable


def where(condition, compute):
    if not condition:
        raise NoValue
    return compute()


def power(x, y):
    return where(x or y >= 0, lambda: x ** int(y))


def entry(x, k):
    return where(k in range(1, len(x) + 1), lambda: x[int(k) - 1])


def part(x, low, high):
    return where({low, high} <= {*range(1, len(x) + 1)} and low <= high, lambda: x[int(low) - 1 : int(high)])


def divide(x, y):
    return where(y, lambda: Fraction(x) / y)


def for_all(holds, cases):
    return False not in [holds(case) for case in cases]


def for_some(holds, cases):
    truths = []
    for case in cases:
        with suppress(NoValue):
            truths.append(holds(case))
    return where(truths or not cases, lambda: any(truths))


#: For each type, forms that need all their parts. The letters S, V and P stand for a scalar, a vector, a proposition.
STRICT = {
    "S": {
        "S + S": operator.add,
        "S - S": operator.sub,
        "S * S": operator.mul,
        "S / S": divide,
        "S^sign(S)": lambda x, y: power(Fraction(x), (y > 0) - (y < 0)),
        "mod(S, S)": lambda x, y: where(y, lambda: x % y),
        "ceil(S)": math.ceil,
        "min(S, S)": min,
        "V[S]": entry,
        "V[1..S][S]": lambda x, high, k: entry(part(x, 1, high), k),
        "mean(V[S..S])": lambda *slice_: divide(sum(part(*slice_)), len(part(*slice_))),
        "dot(V, V)": lambda x, y: sum(map(operator.mul, x, y)),
        "min(V)": min,
        "norm(V, 1)": lambda x: sum(map(abs, x)),
        "count(P for k in 1..1)": int,
    },
    "V": {
        "V - S": lambda x, y: [a - y for a in x],
        "V / V": lambda x, y: list(map(divide, x, y)),
        "relu(V)": lambda x: [max(a, 0) for a in x],
        "outer(V, V) @ V": lambda x, y, z: [a * sum(map(operator.mul, y, z)) for a in x],
    },
    "P": {
        "S < S": operator.lt,
        "S >= S": operator.ge,
        "S = S": operator.eq,
        "V != V": operator.ne,
        "V <= S": lambda x, y: max(x) <= y,
        "not P": operator.not_,
        "P iff P": operator.eq,
    },
}
FOLDS = {
    "sum": sum,
    "prod": math.prod,
    "max": lambda found: where(found, lambda: max(found)),
    "inf": lambda found: where(found, lambda: min(found)),
}


class Writer:
    def __init__(self, seed):
        self.pick = Generator(seed).pick

    def any(self, kind, depth):
        if depth <= 0:
            return self.leaf(kind)
        text, run = self.pick([self.strict, self.strict, self.strict, self.guarded, self.binding])(kind, depth - 1)
        return Expression(f"({text})", run)

    def leaf(self, kind):
        if kind == "P":
            return self.any(kind, 1) if self.pick([0, 1]) else Expression("(i > 0)", lambda names: names["i"] > 0)
        text = "x" if kind == "V" else self.pick("ntiijj0112")
        return Expression(text, lambda names: names[text] if text.isalpha() else Fraction(text))

    def some(self, kinds, depth):
        return [self.any(kind, self.pick([0, depth])) for kind in kinds]

    def strict(self, kind, depth):
        form, compute = self.pick(list(STRICT[kind].items()))
        parts = self.some(filter(str.isupper, form), depth)
        texts = (operand.text for operand in parts)
        text = "".join(next(texts) if letter.isupper() else letter for letter in form)
        return text, lambda names: compute(*[operand.run(names) for operand in parts])

    def guarded(self, kind, depth):
        p, a, b = self.some(["P", kind, kind], depth)
        forms = {
            f"if forall k in 1..1: {p.text} then {a.text} else {b.text}": lambda names: (a if p.run(names) else b).run(
                names
            )
        }
        if kind == "P":
            forms[f"{p.text} and {a.text}"] = lambda names: p.run(names) and a.run(names)
            forms[f"{p.text} or {a.text}"] = lambda names: p.run(names) or a.run(names)
            forms[f"{p.text} implies {a.text}"] = lambda names: not p.run(names) or a.run(names)
        return self.pick(list(forms.items()))

    def binding(self, kind, depth):
        name, low, high = self.pick("ij"), self.leaf("S"), self.leaf("S")
        body, guard = self.any("P" if kind == "P" else "S", depth), self.any("P", 0)
        if kind == "V":
            return f"[{body.text} for {name} in 1..n]", lambda names: [
                body.run(names | {name: k + 1}) for k in range(names["n"])
            ]

        def cases(names):
            return [names | {name: k} for k in range(math.ceil(low.run(names)), math.floor(high.run(names)) + 1)]

        binding = f"{name} in {low.text}..{high.text}"
        if kind == "P":
            word, fold = self.pick([("forall", for_all), ("exists", for_some)])
            return f"{word} {binding}: {body.text}", lambda names: fold(body.run, cases(names))
        word, guard = self.pick(list(FOLDS)), self.pick([guard, Expression("", lambda _: True)])
        return f"{word}({body.text} for {binding}{guard.text and ' if '}{guard.text})", lambda names: FOLDS[word](
            [body.run(case) for case in cases(names) if guard.run(case)]
        )


def outcomes(seed):
    """What the interpreter says, what the claim says at a witness, and what the general claim says there."""
    writer = Writer(seed)
    pick, size = writer.pick, writer.pick([1, 2, 3])
    numbers = [Fraction(text) for text in ("-1", "0", "1", "1", "2", "3", "1/2")]
    names = {"n": size, "i": pick([0, 1, 2]), "j": pick([-1, 1, 3]), "t": pick(numbers)}
    x, scalar = [pick(numbers) for _ in range(size)], writer.any("S", 4)
    try:
        text, expected = f"{GIVEN} show {scalar.text} = {scalar.run(names | {'x': x})}", True
    except NoValue:
        text, expected = f"{GIVEN} show {scalar.text} = 0", NO_VALUE
    general = statement(text)
    values = {name: num(number) for name, number in names.items()}
    values["x"] = function([INT], lambda k: select(k, [num(number) for number in x]))
    point = {general.givens[name].variables[0]: value for name, value in values.items()}
    defined, holds = (decide(substitute(f, point)) for f in (general.stages[-1].defined, general.conclusion))
    at_witness = meaning(text.replace(" show ", " "), **names, x=f"[{', '.join(map(str, x))}]")
    faulty = decide(substitute(general.stages[-1].fault, point))
    return expected, None if at_witness == BEYOND else at_witness, NO_VALUE if faulty else (defined or None) and holds


def test_lowering_agrees_with_the_interpreter():
    decided = []
    for seed in (cases := seeds(200)):
        expected, *found = outcomes(seed)
        assert {*found} <= {expected, None}, seed
        decided += [expected] * (None not in found)
    assert min(decided.count(True), decided.count(NO_VALUE)) >= len(cases) // 5
