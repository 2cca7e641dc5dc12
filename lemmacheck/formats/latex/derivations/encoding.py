"""Writes a reading as the clauses of a claim, and a sample as its witness."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.formats.latex.derivations.domains import Domain, constant
from lemmacheck.formats.latex.derivations.naming import Names
from lemmacheck.formats.latex.derivations.readings import Reading
from lemmacheck.formats.latex.derivations.sampling import Sample
from lemmacheck.formats.latex.derivations.shapes import SCALAR, Shape, multiplied
from lemmacheck.formats.latex.derivations.unknowns import unknown_names
from lemmacheck.formats.latex.maths.terms import IMAGINARY, ONE, Term, neg, parts

_RELATIONS = {"≤": "<=", "≥": ">=", "≠": "!="}
_SPECTRAL = {
    "lambda_max": "eigenvalues{0}[1]",
    "lambda_min": "eigenvalues{0}[len{0}]",
    "sigma_max": "opnorm{0}",
    "sigma_min": "min(singular_values{0})",
    "spectral_radius": "spectral_radius{0}",
}
_NORM_ORDERS = {"1": ", 1", "inf": ", inf", "max": ", inf"}


@dataclass(frozen=True)
class Encoded:
    clauses: tuple[str, ...]
    #: The names that stand for more than a symbol, with what the paper has there.
    legend: dict[str, str]
    #: The names whose domain is the custom for their letter, and not the paper's word.
    guessed: tuple[str, ...]
    witness: str = ""


def encode(reading: Reading, sample: Sample | None = None, assumes_values: bool = True) -> Encoded:
    """`assumes_values` takes for granted that each term has a value. Raises `InputError`."""
    encoder = _Encoder(reading, assumes_values)
    for condition in reading.assumed:
        encoder.add("assume", encoder.text(condition))
    shown = [encoder.text(claim) for claim in parts(reading.claim, "and")]
    for formula in shown:
        encoder.add("show", formula)
    witness = ", ".join(encoder.witness(sample)) if sample else ""
    guessed = tuple(
        encoder.names[name] for name in encoder.givens if not (reading[name].is_declared or reading[name].is_count)
    )
    return Encoded((*encoder.declarations(), *encoder.clauses), encoder.names.legend, guessed, witness)


class _Encoder:
    """Each `let` and each condition for a value is added before the clause that needs it."""

    def __init__(self, reading: Reading, assumes_values: bool) -> None:
        self._reading, self._shape, self._assumes_values = reading, reading.shapes.of, assumes_values
        self.names = Names()
        self.givens: dict[str, str] = {}
        self.clauses: dict[str, None] = {}
        self._ranks: dict[str, int] = {}
        self._bounded: dict[str, str] = {}
        self._lets: dict[Term, str] = {}
        for part in reading.claim.walk():  # The paper's symbols get the first choice of names.
            if part.op == "unknown":
                self.names[part.name]

    def add(self, word: str, formula: str) -> None:
        self.clauses[f"{word} {show(parse_expression(formula))}"] = None

    def declarations(self) -> Iterator[str]:
        """Sizes come first."""
        groups: dict[str, list[str]] = {}
        for name, domain in sorted(self.givens.items(), key=lambda pair: "^" in pair[1]):
            groups.setdefault(domain, []).append(self.names[name])
        return (f"given {', '.join(names)} in {domain}" for domain, names in groups.items())

    def witness(self, sample: Sample) -> Iterator[str]:
        for name in self.givens:
            if table := sample.exact.get(name):
                *others, (at, last) = [(at, _array(rows, self._ranks[name])) for at, rows in sorted(table.items())]
                letters = [f"i{axis + 1}" for axis in range(len(at))]
                tests = (" and ".join(f"{i} = {n}" for i, n in zip(letters, at, strict=True)) for at, _ in others)
                cases = "".join(f"if {test} then {value} else " for test, (_, value) in zip(tests, others, strict=True))
                value = "".join(f"{letter} => " for letter in letters) + cases + last
                yield f"{self.names[name]} = {f'({value})' if at else value}"
        yield from (f"{name} = {value}" for name, value in self._bounded.items())

    def text(self, term: Term) -> str:
        """With brackets around everything."""
        return f"({self._bare(term)})"

    def _bare(self, term: Term) -> str:
        args = term.args
        match term.op:
            case "number" | "constant":
                return "complex(0, 1)" if term is IMAGINARY else term.name
            case "index":
                return self.names[f"{term.name}.frak"]
            case "unknown":
                self._declare(term)
                return self.names[term.name] + "".join(map(self.text, args))
            case "eye":
                return "1" if self._shape(term) == SCALAR else f"eye({self._size(self._shape(term)[0])})"
            case "add":
                later = (f" - {self.text(neg(arg))}" if arg.op == "neg" else f" + {self.text(arg)}" for arg in args[1:])
                return self.text(args[0]) + "".join(later)
            case "neg":
                return f"-{self.text(args[0])}"
            case "mul":
                return multiplied(((self.text(arg), self._shape(arg)) for arg in args), _times)[0][0]
            case "div":
                return f"{self.text(args[0])} / {self._required(args[1], '!= 0')}"
            case "pow":
                return self._power(*args)
            case "transpose":
                return self.text(args[0]) if ONE in self._shape(term) else f"transpose{self.text(args[0])}"
            case "norm":
                return self._norm(args[0], args[1].name)
            case "inner":
                left, right, shape = self.text(args[0]), self.text(args[1]), self._shape(args[0])
                if ONE not in shape:
                    return f"trace(transpose{left} @ {right})"
                return f"{left} * {right}" if shape == SCALAR else f"dot({left}, {right})"
            case "entry":
                return f"{self.text(args[0])}[{', '.join(map(self.text, args[1:]))}]"
            case "function":
                return self._function(term)
            case "matrix":
                rows = [", ".join(map(self.text, row.args)) for row in args]
                if self._shape(term) == SCALAR:
                    return rows[0]
                return f"[{', '.join(rows if ONE in self._shape(term) else (f'[{row}]' for row in rows))}]"
            case "cases":
                return self._cases(term)
            case "compare" | "and" | "or":
                return f" {_RELATIONS.get(term.name, term.name) or term.op} ".join(map(self.text, args)) or "true"
            case "let" | "bound":
                return self._named(term) if not term.letters else self.text(args[0])
            case "expectation":
                return f"expectation({self.text(args[2])} for {self._bare(args[0])} ~ {self._law(args[1])})"
            case "derivative":
                return f"deriv({self._bare(args[0])} => {self.text(args[2])}, {self.text(args[1])})"
        low, high = map(self.text, args[1].args)
        domain = f"{low}..{high}" if args[1].op == "range" else f"({low}, {high})".replace("(inf)", "inf")
        return f"{term.op}({self.text(args[2])} for {self._bare(args[0])} in {domain})"

    def _declare(self, term: Term) -> None:
        if term.name not in self.givens:
            sizes = [self._size(size) for size in self._shape(term) if size is not ONE]
            domain = _domain(self._reading[term.name].domain)
            if sizes:
                domain = f"({domain})" if ".." in domain else domain
                domain += f"^{sizes[0]}" if len(sizes) == 1 and sizes[0].isidentifier() else f"^({', '.join(sizes)})"
            self.givens[term.name], self._ranks[term.name] = "int -> " * len(term.args) + domain, len(sizes)
            if self._reading[term.name].is_symmetric:
                letters = [self.names[f"i{axis + 1}.frak"] for axis in range(len(term.args))]
                member = self.names[term.name] + "".join(f"({letter})" for letter in letters)
                self.add(
                    "assume", "".join(f"forall {letter} in int: " for letter in letters) + f"{member} is symmetric"
                )

    def _size(self, size: Term) -> str:
        """It stands among the `given`s, above any `let`."""

        def unfolded(term: Term) -> Term:
            return unfolded(term.args[0]) if term.op in ("let", "bound") else term.map(unfolded)

        return show(parse_expression(self.text(unfolded(size))))

    def _named(self, term: Term) -> str:
        if term not in self._lets:
            value = show(parse_expression(self.text(term.args[0])))
            meaning = term.name if term.op == "let" else term.args[1].name
            while self.names[meaning] in self._lets.values() or meaning in self._reading.known:
                meaning += " "
            name = self._lets[term] = self.names[meaning]
            if term.op == "let":
                self.clauses[f"let {name} = {value}"] = None
            else:
                self.clauses[f"given {name} in {'[0, inf)' if term.name.endswith('+') else 'real'}"] = None
                self.add("assume", f"{name} {_RELATIONS.get(term.name[0], term.name[0])} {value}")
                self._bounded[name] = value if term.name[0] in "≤≥" else f"({value}) * {_JUST[term.name[0]]}"
        return self._lets[term]

    def _required(self, term: Term, condition: str) -> str:
        text = self.text(term)
        if self._assumes_values and not term.letters and "unknown" in term.ops and not self._is_positive(term):
            self.add("assume", f"{text} {condition}")
        return text

    def _is_positive(self, term: Term) -> bool:
        if term.op == "unknown":
            domain = self._reading[term.name].domain
            return self._shape(term) == SCALAR and bool(domain.low and domain.low.value >= 0) and 0 not in domain
        if term.op in ("add", "mul", "div", "let", "pow") or term.name == "sqrt":
            return all(map(self._is_positive, term.args[:1] if term.op == "pow" else term.args))
        return term.op == "constant" or (term.op, term.name) == ("function", "exp") or (constant(term) or 0) > 0

    def _power(self, base: Term, exponent: Term) -> str:
        value = constant(exponent)
        if self._shape(base) != SCALAR and value is not None:
            factor = f"inv{self._required(base, 'is invertible')}" if value < 0 else self.text(base)
            return " @ ".join([factor] * abs(int(value))) or f"eye({self._size(self._shape(base)[0])})"
        if value is not None and value.denominator == 1:
            return f"{self._required(base, '!= 0') if value < 0 else self.text(base)}^{self.text(exponent)}"
        is_natural = exponent.ops <= {"index", "unknown", "number", "add", "mul"} and value is None
        is_natural = is_natural and all(self._reading[name].domain.is_integer for name in unknown_names(exponent))
        return f"{self.text(base) if is_natural else self._required(base, '> 0')}^{self.text(exponent)}"

    def _norm(self, operand: Term, kind: str) -> str:
        text, shape = self.text(operand), self._shape(operand)
        if ONE in shape:
            return f"abs{text}" if shape == SCALAR else f"norm({text}{_NORM_ORDERS.get(kind, '')})"
        if kind == "max":
            i, j = self.names["row.frak"], self.names["column.frak"]
            return (
                f"max(abs({text}[{i}, {j}]) for {i} in 1..{self._size(shape[0])} for {j} in 1..{self._size(shape[1])})"
            )
        return f"frobenius{text}" if kind == "F" else f"opnorm({text}{_NORM_ORDERS.get(kind, '')})"

    def _function(self, term: Term) -> str:
        shape = self._shape(term.args[0])
        if term.name in ("sqrt", "log"):
            return term.name + self._required(term.args[0], ">= 0" if term.name == "sqrt" else "> 0")
        texts = list(map(self.text, term.args))
        if term.name in _SPECTRAL:
            of_number = (
                texts[0] if term.name.startswith("lambda") else f"{'abs' if shape == SCALAR else 'norm'}{texts[0]}"
            )
            return of_number if ONE in shape else _SPECTRAL[term.name].format(texts[0])
        if term.name in ("trace", "det", "hadamard", "kronecker") and ONE in shape:
            return " * ".join(texts)
        return f"{term.name}({', '.join(texts)})"

    def _law(self, law: Term) -> str:
        texts = list(map(self.text, law.args))
        if self._assumes_values and not law.letters and unknown_names(law):
            conditions = {"normal": "{1} >= 0", "uniform": "{0} < {1}", "bernoulli": "0 <= {0} <= 1"}
            self.add("assume", conditions[law.name].format(*texts))
        return f"{law.name}({', '.join(texts)})"

    def _cases(self, term: Term) -> str:
        values, tests = ([self.text(case.args[part]) for case in term.args] for part in (0, 1))
        if "(true)" not in tests and not term.letters:
            self.add("assume", " or ".join(tests))
        return (
            "".join(f"if {test} then {value} else " for test, value in zip(tests[:-1], values, strict=False))
            + values[-1]
        )


#: A witness comes this close to a strict bound.
_JUST = {"<": "999/1000", ">": "1001/1000"}


def _times(left: tuple[str, Shape], right: tuple[str, Shape]) -> tuple[str, Shape] | None:
    """Rows and columns are both vectors in a claim."""
    (first, (rows, inner)), (second, (other, columns)) = left, right
    if SCALAR in (left[1], right[1]):
        return f"({first} * {second})", right[1] if left[1] == SCALAR else left[1]
    if (inner is ONE) != (other is ONE):
        return None
    if inner is ONE or (rows, columns) == SCALAR:
        return f"{'outer' if inner is ONE else 'dot'}({first}, {second})", (rows, columns)
    return f"({first} @ {second})", (rows, columns)


def _domain(domain: Domain) -> str:
    low, high = domain.low, domain.high
    if domain.is_integer and low:
        first = low.value // 1 + (low.value // 1 not in domain)
        last = high.value // 1 - (high.value // 1 not in domain) if high else "inf"
        return {"0..inf": "nat", "1..inf": "size"}.get(text := f"{first}..{last}", text)
    if domain.is_integer or not (low or high):
        return "int" if domain.is_integer else "real"
    start = f"{'[('[low.is_strict]}{low.value}" if low else "(-inf"
    return f"{start}, {high.value}{'])'[high.is_strict]}" if high else f"{start}, inf)"


def _array(rows: list[list[Fraction]], rank: int) -> str:
    lines = [", ".join(map(str, row)) for row in rows]
    return f"[{', '.join(lines if rank == 1 else (f'[{line}]' for line in lines))}]" if rank else lines[0]
