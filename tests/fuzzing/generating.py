"""Random claims, as text. Forms are written with a capital in angle brackets for each part, by its type.

S is a number, K a constant, I an integer, N a small size, V a vector, M a square matrix, P a proposition, F a function
of a number, Q a property of one, D an interval, B a bounded one, R a relation, G a group, A a graph, L a language, E a
pattern and X an oddity. Z, C and H are a complex number, vector and matrix, T a finite set, U any set, W a law and Y an
order of growth.
 `<S1>` stands for one term wherever it recurs, `<S:i>` may mention the bound name i, and `#`
is the size of the claim's arrays.
"""

import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from fuzzing import forms
from fuzzing.inputs import Run
from fuzzing.numbers import Rough, middle, mp
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.reading import parse_problem

#: Where a claim is taken to stand, so that it finds the sample network.
FILE = str(Path(__file__).parent / "samples" / "random.claims")
_PART = re.compile(r"<([A-Z])(\d?)(?::([a-z]+))?>")
_BOUND_TYPES = {"i": "I", "j": "I", "k": "I", "s": "S", "t": "S", "x": "S", "n": "I", "w": "V"}


class Writer:
    """`confusion` is the share of parts that get a random type, in search of what the type checker lets through."""

    def __init__(self, random, confusion):
        self.random, self.pick, self.confusion = random, random.choice, confusion
        self.names = {kind: [] for kind in "SIVMPFGAZWT"}
        self.size = "2"
        self.lines, self.definitions = [], []
        #: Rational claims have exact values, and cvc5 can read them.
        self.forms = forms.RATIONAL if random.random() < 0.45 else forms.ALL

    def fill(self, form, depth, bound=""):
        shared = {}

        def part(match):
            kind, number, names = match.groups()
            if number and (kind, number) in shared:
                return shared[kind, number]
            shared[kind, number] = self.term(kind, self.random.randint(0, depth), bound + (names or ""))
            return shared[kind, number]

        return _PART.sub(part, form).replace("#", self.size)

    def term(self, kind, depth, bound=""):
        if self.confusion and kind in "SKIVMPFGAZCTW" and self.random.random() < self.confusion:
            kind = self.pick("SIVMPFGAZCHTUWXXXX")
        if depth <= 0 or kind not in self.forms:
            own = [name for name in bound if _BOUND_TYPES[name] in (kind, "I" if kind == "S" else kind)]
            names = own * 5 + self.names.get(kind, []) * 2 + (self.names["I"] if kind == "S" else [])
            if names and self.random.random() < 0.78:
                return self.pick(names)
            text = self.fill(self.pick(forms.LEAVES[kind]), 0, bound)
            return f"({text})" if kind in "SKIPFXZY" and not text.isalnum() else text
        return f"({self.fill(self.pick(self.forms[kind]), depth - 1, bound)})"

    def give(self, name, kind, form):
        self.lines.append(f"given {name} in {self.fill(form, 0)}")
        self.names[kind].append(name)

    def scalars(self, most=3):
        for name in "xyz"[: self.random.randint(1, most)]:
            self.give(name, "S", self.pick(forms.SCALAR_DOMAINS))
        if self.random.random() < 0.3:
            self.give("m", "I", self.pick(forms.INTEGER_DOMAINS))

    def arrays(self):
        self.size = self.pick(["n", "n", "n", "1", "2", "3"])
        if self.size == "n":
            self.give("n", "I", self.pick(["size", "size", "2..inf", "1..3"]))
        for name in "uv"[: self.random.randint(1, 2)]:
            self.give(name, "V", self.pick(forms.VECTOR_DOMAINS))
        if self.random.random() < 0.35:
            self.give("W", "M", self.pick(["real^(#, #)", "[0, 1]^(#, #)", "{-1, 1}^(#, #)"]))
        if self.random.random() < 0.4:
            self.scalars(1)

    def extras(self):
        if self.random.random() < 0.1:
            self.lines.append(f"let c = {self.term('S', 1)}")
            self.names["S"].append("c")
        if self.random.random() < 0.03:
            self.give("b", "P", "bool")
        while self.random.random() < 0.22:
            self.lines.append(f"assume {self.term('P', self.pick([0, 1]))}")

    def text(self, *last):
        return "\n".join([*self.definitions, "claim c", *self.lines, *last]) + "\n"

    def fitted(self, term):
        """A bound that is tight, barely true or barely false on a few samples."""
        values = []
        with suppress(InputError, TypeError, AttributeError, ValueError, LookupError):
            problem = parse_problem(self.text(f"let probe = {term}"))
            runs = (Run(problem, self.random) for _ in range(4 if self.lines else 1))
            values = [run.scope["probe"] for run in runs if run.complete]
        values = [x for x in values if isinstance(x, Fraction | Rough) and 1e-30 < abs(middle(x)) + (x == 0) < 1e30]
        if not values:
            return self.fill(f"{term} <R> <K>", 0)
        choose, relations = self.pick([(max, ["<=", "<=", "<"]), (min, [">=", ">=", ">"])])
        end = choose(values, key=middle)
        if isinstance(end, Rough) or len(str(end)) > 30:
            end = Fraction(mp.nstr(middle(end), self.pick([1, 2, 3, 6, 14])))
        slack = Fraction(self.pick(["0", "0", "0", "1/1000", "1/10", "1", "10", "-1/1000"]))
        if not slack and self.random.random() < 0.3:
            relations = ["=", "!="]
        return f"{term} {self.pick(relations)} {end + (slack if choose is max else -slack)}"


def _conclusion(writer, laws, terms=("<S>",)):
    choice = writer.random.random()
    if choice < 0.5:
        return writer.fill(writer.pick(laws), writer.pick([0, 0, 1, 1, 2]))
    if choice < 0.85:
        term = writer.term("S", 2) if terms == ("<S>",) else writer.fill(writer.pick(terms), 1)
        return writer.fitted(term)
    return writer.term("P", 2)


def closed(writer):
    return [f"show {writer.fitted(writer.term('S', 3))}"]


def scalars(writer):
    writer.scalars()
    writer.extras()
    return [f"show {_conclusion(writer, forms.SCALAR_LAWS)}" for _ in range(writer.pick([1] * 7 + [2]))]


def arrays(writer):
    writer.arrays()
    writer.extras()
    return [f"show {_conclusion(writer, forms.ARRAY_LAWS, forms.FROM_ARRAYS)}"]


def binders(writer):
    writer.give("n", "I", writer.pick(forms.INTEGER_DOMAINS))
    writer.give(*writer.pick([("m", "I", "int"), ("x", "S", "real"), ("a", "F", "real -> real")]))
    writer.extras()
    return [f"show {_conclusion(writer, forms.BINDER_LAWS)}"]


def recursion(writer):
    writer.definitions.append(writer.fill(writer.pick(forms.RECURSIONS), 1))
    writer.give("n", "I", writer.pick(["nat", "nat", "0..4", "int", "{0, 3}"]))
    writer.give("x", "S", writer.pick(forms.SCALAR_DOMAINS))
    claim = writer.pick([writer.fitted("r(n, x)"), writer.fill(writer.pick(forms.RECURSION_LAWS), 0)])
    return [*writer.pick([[], ["induct n"]]), f"show {claim}"]


def functions(writer):
    if writer.random.random() < 0.5:
        return [f"show {writer.fill('(t => <S:t>) is <Q> on <D>', 2)}"]
    domain = writer.term("D", 0)
    for name in "fg"[: writer.pick([1, 1, 2])]:
        writer.give(name, "F", f"{domain} -> {writer.pick(['real', 'real', '[0, 1]', '(0, inf)'])}")
        writer.lines.append(writer.fill(f"assume {name} is <Q>", 0))
    writer.give("x", "S", domain)
    writer.give("y", "S", domain)
    return [f"show {writer.fill(writer.pick(forms.FUNCTION_LAWS).replace('DOMAIN', domain), 0)}"]


def calculus(writer):
    if writer.random.random() < 0.35:
        writer.scalars(1)
        return [f"show {writer.fill(writer.pick(forms.CALCULUS_LAWS), 1)}"]
    return [f"show {writer.fitted(writer.fill(writer.pick(forms.CALCULUS_TERMS), 1))}"]


def limits(writer):
    if writer.random.random() < 0.25:
        writer.give("y", "S", writer.pick(forms.SCALAR_DOMAINS))
    domain, point = writer.pick(forms.APPROACHES)
    writer.lines.append(f"given x in {domain}")
    if writer.random.random() < 0.15:
        writer.lines.append(writer.fill("assume x <R> <K>", 0))
    if writer.random.random() < 0.2:
        writer.lines.append(writer.fill("let c = <S:x>", 1))
        writer.names["S"] += ["c"] * 3
    return [f"show {writer.fill(writer.pick(forms.LIMITS), 2)} as x -> {point}"]


def structures(writer):
    if writer.random.random() < 0.4:
        writer.give(*writer.pick([("H", "G", "groups(<N>)"), ("B", "A", "graphs(3)"), ("B", "A", "graphs(4)")]))
    if writer.random.random() < 0.5:
        return [f"show {writer.fitted(writer.fill(writer.pick(forms.STRUCTURE_TERMS), 0))}"]
    return [f"show {writer.fill(writer.pick(forms.STRUCTURE_LAWS), 0)}"]


def steps(writer):
    writer.scalars(2)
    writer.extras()
    return writer.fill(writer.pick(forms.PROOFS), 1).split("; ")


def _of_subject(writer, terms, laws, *givens):
    writer.size = writer.pick(["1", "2", "2", "3"])
    if writer.random.random() < 0.5:
        return [f"show {writer.fitted(writer.fill(writer.pick(terms), writer.pick([0, 1])))}"]
    for given in givens:
        writer.give(*given)
    return [f"show {writer.fill(writer.pick(laws), writer.pick([0, 1]))}"]


def complex_numbers(writer):
    return _of_subject(writer, forms.COMPLEX_TERMS, forms.COMPLEX_LAWS, ("z", "Z", "complex"), ("m", "I", "-3..20"))


def spectra(writer):
    return _of_subject(writer, forms.SPECTRAL_TERMS, forms.SPECTRAL_LAWS, ("W", "M", "real^(#, #)"))


def sets(writer):
    return _of_subject(writer, forms.SET_TERMS, forms.SET_LAWS, ("x", "S", "real"), ("J", "T", "subsets(1..3)"))


def chance(writer):
    return _of_subject(writer, forms.CHANCE_TERMS, forms.CHANCE_LAWS, ("mu", "W", "laws(<B>)"), ("x", "S", "<B>"))


def blocks(writer):
    writer.arrays()
    return [f"show {_conclusion(writer, forms.BLOCK_LAWS, forms.BLOCK_TERMS)}"]


def grids(writer):
    return _of_subject(writer, forms.GRID_TERMS, forms.GRID_LAWS, ("m", "I", "size"), ("u", "V", "real^#"))


def networks(writer):
    if writer.random.random() < 0.15:
        writer.lines += ["given u in [0, 1]^2", 'let f = network("network.nnet")']
        return [f"show {writer.fill('f(u)[1] <R> <K>', 0)}"]
    writer.give("f", "F", writer.pick(forms.NETWORK_CLASSES))
    return [
        f"show {writer.fill(writer.pick(forms.NETWORK_LAWS).replace('CLASS', writer.pick(forms.NETWORK_CLASSES)), 0)}"
    ]


def rates(writer):
    writer.lines.append("given n in 2..inf, d in size, eps in (0, 1/2]")
    assumed = [f"assume {writer.fill(writer.pick(forms.RATES), 0)}"] * (writer.random.random() < 0.3)
    return [*assumed, f"show {writer.fill(writer.pick(forms.RATES), 2)}"]


FAMILIES = {
    closed: 20,
    scalars: 28,
    arrays: 12,
    blocks: 8,
    grids: 4,
    binders: 9,
    recursion: 4,
    functions: 5,
    calculus: 7,
    limits: 5,
    structures: 4,
    steps: 4,
    complex_numbers: 6,
    spectra: 4,
    sets: 6,
    chance: 6,
    networks: 2,
    rates: 2,
}


def keep_only(names):
    FAMILIES.update((family, 0) for family in FAMILIES if family.__name__ not in names)


def random_claim(random, confusion=0.0):
    """Its family and its text. A few are ill typed, and those are drawn again by the caller."""
    (family,) = random.choices(list(FAMILIES), list(FAMILIES.values()))
    writer = Writer(random, confusion)
    return family.__name__, writer.text(*family(writer))
