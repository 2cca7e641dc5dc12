"""How a proof went, in words: provers leave remarks on their theorems, and those that were used are collected."""

from fractions import Fraction
from typing import Final

from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import Term, disjuncts, mul, not_, num, or_, var

_MAX_REMARKS: Final = 8
_MAX_PARTS: Final = 150
_QUANTIFIER, _OR, _AND, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_CALLS: Final = [
    "tan",
    "asin",
    "acos",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "atanh",
    "erfc",
    "factorial",
    "binomial",
    "elu",
    "sigmoid",
    "softplus",
    "silu",
    "gelu",
    "normal_cdf",
    "normal_pdf",
]

_remarks: dict[Theorem, str] = {}


def remark(theorem: Theorem, text: str) -> Theorem:
    _remarks[theorem] = text
    return theorem


def carry_remark(old: Theorem, new: Theorem) -> None:
    """For a step that was proved again."""
    if old in _remarks:
        _remarks[new] = _remarks[old]


def explanation(*conclusions: Theorem) -> tuple[str, ...]:
    used = (step for conclusion in conclusions for step in steps(conclusion))
    return tuple(dict.fromkeys(_remarks[step] for step in used if step in _remarks))[-_MAX_REMARKS:]


def describe(term: Term) -> str:
    """A core term for a reader, close to the claim language. A long one is cut short."""
    return _Printer(term).text(term, _QUANTIFIER)


class _Printer:
    def __init__(self, whole: Term) -> None:
        self._parts_left = _MAX_PARTS
        self._taken = {variable.data for variable in whole.free}
        self._names: dict[Term, str] = {}

    def _unused(self, integer: bool) -> str:
        letters = "ijklmn" if integer else "tuvwxy"
        name = next(n for primes in range(99) for c in letters if (n := c + "'" * primes) not in self._taken)
        self._taken.add(name)
        return name

    def _opened(self, function: Term) -> tuple[str, Term]:
        name = self._unused(function.data == INT)
        return name, function(var(name, function.data))

    def text(self, term: Term, context: int) -> str:
        self._parts_left -= 1
        if self._parts_left < 0:
            return "..."
        text, level = self._form(term)
        return text if level >= context else f"({text})"

    def _listed(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(self.text(term, _QUANTIFIER) for term in terms)

    def _form(self, term: Term) -> tuple[str, int]:
        match term.op, term.args:
            case "num", _:
                short = max(abs(term.data.numerator), term.data.denominator) < 10**40
                return str(
                    term.data
                ) if short else "...", _SUM if term.data < 0 else _ATOM if term.sort == INT else _PRODUCT
            case "var" | "choice", _:
                if term.op == "var" and not term.data.startswith("%"):
                    return term.data, _ATOM
                if term not in self._names:
                    self._names[term] = self._unused(term.sort == INT)
                return self._names[term], _ATOM
            case "named", (meaning, *parts):
                return (
                    (f"{term.data}({self._listed(tuple(parts))})", _ATOM)
                    if term.data in _CALLS
                    else self._form(meaning)
                )
            case "add", parts:
                return self._sum(parts), _SUM
            case "mul", parts:
                return (self._sum((term,)), _SUM) if _is_negative(term) else (self._product(parts), _PRODUCT)
            case "pow", (base, exponent):
                if exponent is num(Fraction(1, 2)):
                    return f"sqrt({self.text(base, _QUANTIFIER)})", _ATOM
                if exponent is num(-1):
                    return self._product((term,)), _PRODUCT
                return f"{self.text(base, _ATOM)}^{self.text(exponent, _ATOM)}", _POWER
            case "le" | "lt" | "eq", (left, right):
                relation = {"le": "<=", "lt": "<", "eq": "="}[term.op]
                return f"{self.text(left, _SUM)} {relation} {self.text(right, _SUM)}", _RELATION
            case "not", (inner,):
                if inner.op == "eq":
                    return " != ".join(self.text(side, _SUM) for side in inner.args), _RELATION
                return f"not {self.text(inner, _RELATION)}", _RELATION
            case "and" | "or", parts:
                level = _AND if term.op == "and" else _OR
                return f" {term.op} ".join(self.text(p, level + 1) for p in parts) or str(
                    term.op == "and"
                ).lower(), level
            case "forall" | "exists", (predicate,):
                name, body = self._opened(predicate)
                if term.op == "forall" and len(cases := disjuncts(body)) > 1:
                    guard = self.text(not_(or_(*cases[:-1])), _OR)
                    return f"forall {name}: {guard} implies {self.text(cases[-1], _OR)}", _QUANTIFIER
                return f"{term.op} {name}: {self.text(body, _QUANTIFIER)}", _QUANTIFIER
            case "ite", parts:
                return "if {} then {} else {}".format(*(self.text(part, _OR) for part in parts)), _QUANTIFIER
            case "sum" | "prod" | "largest", (low, high, entry) if entry.op == "lam":
                (name, body), kind = self._opened(entry), term.op.replace("largest", "max")
                return (
                    f"{kind}({self.text(body, _OR)} for {name} in {self.text(low, _SUM)}..{self.text(high, _SUM)})",
                    _ATOM,
                )
            case "lam", _:
                name, body = self._opened(term)
                return f"{name} => {self.text(body, _QUANTIFIER)}", _QUANTIFIER
            case "apply", (head, *arguments):
                callee = "rec" if head.op == "fix" else self.text(head, _ATOM)
                indexed = head.op != "fix" and all(argument.sort == INT for argument in arguments)
                return ("{}[{}]" if indexed else "{}({})").format(callee, self._listed(tuple(arguments))), _ATOM
            case "theory", arguments:
                return f"{term.data[0]}({self._listed(arguments)})", _ATOM
        return f"{term.op}({self._listed(term.args)})" if term.args else term.op, _ATOM

    def _sum(self, parts: tuple[Term, ...]) -> str:
        text = ""
        for part in sorted(parts, key=_is_negative):
            if _is_negative(part):
                size = -part if part.op == "num" else mul(-part.args[0], *part.args[1:])
                text += f"{' - ' if text else '-'}{self.text(size, _PRODUCT)}"
            else:
                text += f"{' + ' if text else ''}{self.text(part, _SUM)}"
        return text

    def _product(self, parts: tuple[Term, ...]) -> str:
        above, below = [], []
        for part in parts:
            if part.op == "num":
                above += [num(part.data.numerator)] * (part.data.numerator != 1)
                below += [num(part.data.denominator)] * (part.data.denominator != 1)
            elif part.op == "pow" and part.args[1] is num(-1):
                below.append(part.args[0])
            else:
                above.append(part)
        text = "*".join(self.text(part, _PRODUCT) for part in above) or "1"
        return "/".join([text, *(self.text(part, _POWER) for part in below)])


def _is_negative(term: Term) -> bool:
    lead = term.args[0] if term.op == "mul" else term
    return lead.op == "num" and not signs(lead) <= NONNEGATIVE
