"""Random tame inputs, as text, for a domain of any kind. A function is 0 where its formula has no value."""

import re

from axioms.evaluator import Foreign
from lemmacheck.claims.syntax import (
    Arrow,
    Call,
    FiniteSet,
    Interval,
    Members,
    Name,
    NamedDomain,
    Power,
    Range,
    Subset,
    as_domain,
)
from lemmacheck.claims.syntax.printing import show

_LANDMARKS = ["-1", "0", "1/2", "1", "2"]
_NUMBERS = [*_LANDMARKS, "1/4", "3/2", "3"]
_SETS = "true; true; false; x > 0; x >= 0; x < 1; x > 1; x != 0; x = 0; abs(x) >= 1; 0 <= x <= 1; 0 < x < 1"
#: By the kinds of x and of the value.
_FORMULAS = {
    ("real", "real"): """0; 1; x; x - 1/2; x^2; x^3; abs(x); x * abs(x); sqrt(abs(x)); exp(x); atan(x);
        1 / x; 1 / x^2; 1 / sqrt(abs(x)); log(abs(x)); 1 / (x * log(x));
        exp(-x^2); x * exp(-x^2); exp(-abs(x)); 1 / (1 + x^2); exp(-x^2) / sqrt(abs(x));
        indicator(x > 0); indicator(x > 0) - 1/2;
        indicator(x = 0); indicator(0 <= x <= 1); 2 * indicator(0 < x < 2); x * indicator(x^2 < 1)""",
    ("real", "bool"): f"{_SETS}; 0 < x <= 1/2; -1 <= x <= 1; 0 <= x <= 2",
    ("int", "real"): """0; 1; x; x / 2; x^2; sqrt(x); (-1)^x; 2^-x; indicator(x = 0); 1 - 1 / x;
        1 / x; 1 / x^2; 1 / sqrt(x); (-1)^x / x; 1 / (x * log(x)); 1 / (x * log(x)^2)""",
    ("int", "int"): "1; 2; x; x; x + 1; 2 * x; x^2",
    ("int", "bool"): "true; false; x >= 0; x > 1; x < 3; x != 2",
}
_FORMULAS = {kinds: [part.strip() for part in text.split(";")] for kinds, text in _FORMULAS.items()}
#: Of a matrix: any, symmetric, of rank one, or triangular. «k» is the k-th of some erratic integers from -2 to 2.
_ENTRIES = ["«3 * j + i»", "«3 * j + i» / 4", "«i * j»", "«i» * «j»", "indicator(j <= i) * «i * j»"]
_NOISE = r"floor(2 * sin({} * (\1)^2) + 0.5)"


class Inputs:
    """In a statement of analysis, a number may be where a function breaks, so it keeps to the landmarks."""

    def __init__(self, domains, random, is_analysis):
        self._domains, self._random, self._is_analysis = domains, random, is_analysis

    def _hull(self, domain):
        """Without its bounds."""
        match domain:
            case Subset(binding):
                return self._hull(binding.domain)
            case Members(Name(name)):
                return self._base(self._domains[name]) if name in self._domains else NamedDomain(name)
        return domain

    def kind(self, domain):
        match self._hull(domain):
            case NamedDomain("real") | Interval() | FiniteSet():
                return "real"
            case NamedDomain("int" | "nat" | "size") | Range():
                return "int"
            case NamedDomain("bool"):
                return "bool"
            case Power(_, shape):
                return "vector" if len(shape) == 1 else "matrix"
            case Arrow(source, target):
                return self.kind(source), self.kind(target)
            case Members(Call(Name("laws" | "subsets" as name), _)):
                return name
        raise Foreign(domain)

    def _base(self, domain):
        """Of `laws(base)` or `subsets(base)`."""
        return self._hull(as_domain(domain.set.arguments[0]))

    def draw(self, domain):
        """It may mention the names that the domain does, and may miss the domain's bounds."""
        choice, hull = self._random.choice, self._hull(domain)
        match self.kind(domain):
            case "bool":
                return choice(["true", "false"])
            case "int":
                return choice("111223" if hull == NamedDomain("size") else ["-1", "0", "1", "1", "2", "3"])
            case "real" if self._is_analysis:
                return choice(_NUMBERS if isinstance(hull, Interval) else _LANDMARKS)
            case "real":
                return choice([*_NUMBERS, *(f"{self._random.randint(-70, 70)}/8" for _ in _NUMBERS)])
            case "vector" | "matrix":
                entry = choice(_ENTRIES) if len(hull.shape) > 1 else "«i»"
                return _array(hull.shape, re.sub("«(.*?)»", _NOISE.format(self._random.randint(1, 9)), entry))
            case "laws":
                law, base = choice(["uniform(0, 1)", "uniform(-1, 1)", "normal(0, 1)"]), self._base(hull)
                return f"iid({law}, {show(base.shape[0])})" if isinstance(base, Power) else law
            case "subsets":
                entries, base = f"{{x in real: {choice(_FORMULAS['real', 'bool'])}}}", self._base(hull)
                shape = isinstance(base, Power) and ", ".join(map(show, base.shape))
                return f"{{y in {entries}^({shape}): true}}" if shape else entries
        return f"x => {self._value(hull, 'x')}"

    def _formula(self, source, target, x):
        formula = re.sub(r"\bx\b", x, self._random.choice(_FORMULAS[source, target]))
        return f"-({formula})" if target == "real" and self._random.random() < 0.25 else f"({formula})"

    def _value(self, arrow, x):
        """That of a function at x."""
        choice, inner = self._random.choice, self._hull(arrow.target)
        match self.kind(arrow):
            case kinds if kinds in _FORMULAS:
                return self._formula(*kinds, x)
            case "vector", "real" | "bool" as target:
                each = "prod({} for i in 1..len({}))" if target == "real" else "(forall i in 1..len({1}): {0})"
                formula = self._formula("real", target, f"{x}[i]")
                return choice([formula.replace("[i]", "[1]"), *[each.format(formula, x)] * 2])
            case "matrix", "matrix":
                return _array(inner.shape, self._formula("real", "real", f"{x}[1, 1]"))
            case "real", "vector":
                return _array(inner.shape, self._formula("real", "real", x))
            case "int", "vector" | "matrix":
                return self.draw(inner)
            case "real" | "int" as source, (_, target):
                first, second = self._value(inner, "y"), self._value(inner, "y")
                options = [f"if {x} = 1 then {first} else {second}"] if source == "int" else []
                options += [f"{self._formula(source, target, x)} {sign} {first}" for sign in "*+" if target == "real"]
                options += [f"atan({x} * y)"] if self.kind(arrow) == ("int", ("real", "real")) else []
                return f"y => {choice(options)}"
        raise Foreign(arrow)


def _array(shape, entry):
    for index, size in zip("ij", reversed(shape), strict=False):
        entry = f"[{entry} for {index} in 1..{show(size)}]"
    return entry
