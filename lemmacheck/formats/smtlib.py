"""A core formula as an SMT-LIB script for other solvers.

Unlike the kernel's own problems, it keeps the formula's shape, its integers and its quantifiers. What SMT-LIB cannot
say becomes an uninterpreted symbol, so `unsat` always means that the formula has no model.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Final, TypeAlias

from flint import fmpz

from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, Sort
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import Term, eq, exp, fresh, ite, le, log, lt, subterms, uncurry

_OPERATORS: Final = {"add": "+", "mul": "*", "le": "<=", "lt": "<", "eq": "=", "not": "not", "and": "and", "or": "or"}
_FUNCTIONS: Final = ("pi", "exp", "log", "sin", "cos", "atan", "erf", "gamma", "pow")
_MAX_WRITTEN_POWER: Final = 64
_MAX_REPEATED_TEXT: Final = 60

#: A solver's own spelling of some of the functions, such as `{"exp": "(exp {})"}`.
Dialect: TypeAlias = Mapping[str, str]


class Encoding:
    """`script` asserts the formula. `uninterpreted` names what it leaves open; if nothing, `sat` is conclusive too."""

    def __init__(self, formula: Term, dialect: Dialect | None = None) -> None:
        self.uninterpreted: dict[str, None] = {}
        self._dialect = dialect or {}
        self._lines: list[str] = []
        self._texts: dict[Term, str] = {}
        self._symbols: dict[object, str] = {}
        self._bound: list[Term] = []
        self._sorts: set[Sort] = set()
        self._beyond_arithmetic = bool(dialect)
        self._uses = Counter(argument for part in subterms(formula) for argument in part.args)
        assertion = self._text(formula)
        numbers = "NRA" if INT not in self._sorts else "NIRA" if REAL in self._sorts else "NIA"
        logic = "ALL" if self._beyond_arithmetic else f"QF_{numbers}"
        self.script = "\n".join([f"(set-logic {logic})", *self._lines, f"(assert {assertion})", "(check-sat)"]) + "\n"

    def _as(self, sort: Sort, term: Term) -> str:
        self._sorts.add(sort)
        if term.op == "num":
            return _numeral(term.data, sort)
        self._sorts.add(term.sort)
        return f"(to_real {self._text(term)})" if (term.sort, sort) == (INT, REAL) else self._text(term)

    def _text(self, term: Term) -> str:
        if term not in self._texts:
            text = self._form(term)
            if self._uses[term] > 1 and len(text) > _MAX_REPEATED_TEXT:
                text = self._abbreviated(term, text)
            self._texts[term] = text
        return self._texts[term]

    def _short(self, sort: Sort, term: Term) -> str:
        """For a term that is about to be repeated."""
        if term.op != "num" and len(text := self._text(term)) > _MAX_REPEATED_TEXT:
            self._texts[term] = self._abbreviated(term, text)
        return self._as(sort, term)

    def _form(self, term: Term) -> str:
        match term.op, term.args:
            case "var", _:
                return self._declared(term, term.data, [], term.sort)
            case "named", (_, *parts) if term.data in self._dialect:
                return self._dialect[term.data].format(*(self._short(REAL, part) for part in parts))
            case "named", (meaning, *_):
                return self._as(term.sort, meaning)
            case "and" | "or", ():
                return "true" if term.op == "and" else "false"
            case op, parts if op in _OPERATORS:
                sorts = {part.sort for part in parts}
                sort = sorts.pop() if len(sorts) == 1 else REAL
                return _call(_OPERATORS[op], [self._as(sort, part) for part in parts])
            case "ite", (condition, then, otherwise):
                return _call("ite", [self._text(condition), self._as(term.sort, then), self._as(term.sort, otherwise)])
            case "abs", (x,):
                return "(ite (< {0} {1}) (- {0}) {0})".format(self._short(x.sort, x), _numeral(Fraction(0), x.sort))
            case "max" | "min", (first, *others):
                for other in others:
                    self._uses.update([first, other] * 2)
                    first = ite(le(first, other), *((other, first) if term.op == "max" else (first, other)))
                return self._as(term.sort, first)
            case "floor", (x,):
                return f"(to_int {self._as(REAL, x)})"
            case "pow", (base, exponent) if exponent.op == "num" and _is_small(exponent.data):
                return self._power(term, base, exponent.data)
            case "pow", (base, exponent) if "exp" in self._dialect:
                return self._as(REAL, ite(lt(0, base), exp(exponent * log(base)), self._odd_power(term)))
            case "forall" | "exists", (predicate,) if not isinstance(predicate.data, Arrow):
                self._beyond_arithmetic = True
                self._bound.append(variable := fresh(predicate.data))
                self._texts[variable] = f"?{len(self._bound)}"
                return f"({term.op} {self._binders([variable])} {self._text(predicate(variable))})"
            case "apply", (head, *arguments) if head.op == "var" and _is_first_order(head.sort):
                sources, target = uncurry(head.sort)
                name = self._declared(head, head.data, sources, target)
                return _call(name, [self._as(sort, a) for sort, a in zip(sources, arguments, strict=True)])
            case op, parts if op in self._dialect:
                return self._dialect[op].format(*(self._short(REAL, part) for part in parts))
            case "log", (x,) if "exp" in self._dialect:
                name, inside = self._opaque(term, "log"), self._short(REAL, x)
                return self._stated(
                    term, name, f"(=> (> {inside} 0.0) (= {self._dialect['exp'].format(name)} {inside}))"
                )
        return self._unknown(term)

    def _odd_power(self, term: Term) -> Term:
        """A power of a number that is not positive. A negative base is left open."""
        base, exponent = term.args
        self._texts[unknown := fresh()] = self._opaque(term, "pow")
        return ite(lt(base, 0), unknown, ite(eq(exponent, 0), 1, 0))

    def _power(self, term: Term, base: Term, exponent: Fraction) -> str:
        factor = self._short(term.sort, base)
        if exponent.denominator > 1:
            root = base ** Fraction(1, exponent.denominator)
            if root is term:
                name = self._opaque(root, "root")
                undone = f"(= {_product(name, exponent.denominator)} {factor})"
                return self._stated(root, name, f"(and (>= {name} 0.0) (=> (>= {factor} 0.0) {undone}))")
            factor = self._as(REAL, root)
        text = _product(factor, abs(exponent.numerator))
        return text if exponent > 0 else f"(/ 1.0 {text})"

    def _unknown(self, term: Term) -> str:
        self.uninterpreted[term.op] = None
        if term.op in _FUNCTIONS:
            function = self._declared(term.op, term.op, [REAL] * len(term.args), term.sort)
            text = _call(function, [self._short(REAL, part) for part in term.args])
        else:
            text = self._opaque(term, term.op)
        if term.sort != BOOL and signs(term) <= NONNEGATIVE:
            relation = ">" if signs(term) == POSITIVE else ">="
            self._stated(term, text, f"({relation} {text} {_numeral(Fraction(0), term.sort)})")
        return text

    def _parameters(self, term: Term) -> list[Term]:
        return [variable for variable in self._bound if variable in term.free]

    def _binders(self, variables: Sequence[Term]) -> str:
        return f"({' '.join(f'({self._texts[v]} {_sort(v.sort)})' for v in variables)})"

    def _opaque(self, term: Term, wish: str) -> str:
        """A new symbol, applied to the bound variables on which the term depends."""
        parameters = self._parameters(term)
        name = self._declared(term, wish, [variable.sort for variable in parameters], term.sort)
        return _call(name, [self._texts[variable] for variable in parameters])

    def _stated(self, term: Term, text: str, fact: str) -> str:
        parameters = self._parameters(term)
        self._lines.append(
            f"(assert (forall {self._binders(parameters)} {fact}))" if parameters else f"(assert {fact})"
        )
        return text

    def _abbreviated(self, term: Term, text: str) -> str:
        name, parameters = f"$t{len(self._lines)}", self._parameters(term)
        self._lines.append(f"(define-fun {name} {self._binders(parameters)} {_sort(term.sort)} {text})")
        return _call(name, [self._texts[variable] for variable in parameters])

    def _declared(self, key: object, wish: str, sources: Sequence[Sort], target: Sort) -> str:
        """Every name ends in a number, so none is a word of SMT-LIB or of a solver."""
        if key not in self._symbols:
            self._symbols[key] = f"{re.sub('^[^A-Za-z]+|[^A-Za-z0-9_]', '', wish) or 'v'}.{len(self._symbols)}"
            self._lines.append(f"(declare-fun {self._symbols[key]} ({' '.join(map(_sort, sources))}) {_sort(target)})")
            self._beyond_arithmetic |= bool(sources)
        return self._symbols[key]


def _is_small(exponent: Fraction) -> bool:
    return max(abs(exponent.numerator), exponent.denominator) <= _MAX_WRITTEN_POWER


def _is_first_order(sort: Sort) -> bool:
    return not any(isinstance(source, Arrow) for source in uncurry(sort)[0])


def _sort(sort: Sort) -> str:
    return str(sort).title()


def _call(name: str, operands: Sequence[str]) -> str:
    return f"({name} {' '.join(operands)})" if operands else name


def _product(factor: str, count: int) -> str:
    return factor if count == 1 else _call("*", [factor] * count)


def _numeral(value: Fraction, sort: Sort) -> str:
    size = f"{fmpz(abs(value.numerator))}{'.0' * (sort == REAL)}"
    if value.denominator > 1:
        size = f"(/ {size} {fmpz(value.denominator)}.0)"
    return size if value >= 0 else f"(- {size})"
