"""The notation of papers for each term and domain. Parentheses are left out only where no reader could regroup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Binding, Domain, Expr, Name, Number, Unary
from lemmacheck.claims.syntax.grammar import (
    ATOM,
    BINARY_LEVELS,
    LIMIT,
    LOOSEST,
    NEGATION,
    NOT,
    POWER,
    PRODUCT,
    RELATION,
    SET_ARGUMENTS,
    SUM,
)
from lemmacheck.reports.typesetting.boxes import (
    COMMA,
    THIN,
    WIDE,
    Box,
    Fenced,
    Fraction,
    Grid,
    Letters,
    Root,
    Row,
    Scripts,
    Symbol,
    Words,
    joined,
)
from lemmacheck.reports.typesetting.names import Names
from lemmacheck.reports.typesetting.text import printable

Typesettable = Expr | Domain | syntax.Given | syntax.Let | syntax.Definition
Item = TypeVar("Item")

#: Longer lists and numbers lose their middle to an ellipsis.
MOST_ENTRIES, MOST_DIGITS = 16, 40

_RELATIONS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_CONSTANTS: dict[str, Box] = {"inf": Symbol("∞"), "true": Words("true"), "false": Words("false")}
_FENCES = {"abs": "||", "norm": "‖‖", "floor": "⌊⌋", "ceil": "⌈⌉", "dot": "⟨⟩"}
_BINDERS = {"sum": "∑", "prod": "∏", "matrix_product": "∏", "independent": "⨂"}
_RENAMED = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "gamma": "Γ", "trace": "tr", "sign": "sgn"}
_RENAMED |= {"re": "Re", "im": "Im", "spectral_radius": "ρ", "eigenvalues": "λ", "singular_values": "σ"}
_DRAWING = {"expectation": "E", "prob": "Pr", "variance": "Var", "law": "Law"}
_SUPERSCRIPTS: dict[str, Row] = {
    "transpose": (Symbol("⊤"),),
    "inv": (Symbol("−"), Letters("1")),
    "adjoint": (Symbol("†"),),
}
_NORMS: dict[str, Row] = {"frobenius": (Letters("F"),), "opnorm": (Letters("op"),)}
_NUMBER_SETS: dict[str, Box] = {
    "real": Symbol("ℝ"),
    "complex": Symbol("ℂ"),
    "int": Symbol("ℤ"),
    "nat": Scripts(Symbol("ℕ"), (Letters("0"),)),
    "size": Scripts(Symbol("ℕ"), (Symbol("+"),)),
}
_PROPERTIES = {
    "psd": "positive semidefinite",
    "lipschitz": "Lipschitz",
    "borel": "Borel",
    "star_free": "star-free",
    "r_trivial": "R-trivial",
    "increasing": "non-decreasing",
    "decreasing": "non-increasing",
}
_EQUALS, _IN, _TO, _COLON, _DRAWN = (Symbol(text, "relation") for text in "=∈→:∼")
_DOTS: Row = (Symbol("…"),)


def lay_out(node: Typesettable, names: Names, displayed: bool = False) -> Row:
    notation = _Notation(names, displayed)
    match node:
        case Expr():
            return notation.term(node)
        case Domain():
            return notation.domain(node)
        case syntax.Given(bindings):
            return notation.bindings(bindings)
        case syntax.Let(name, value):
            return (names.box(name), _EQUALS, *notation.value(value))
    parameters = tuple(map(Name, node.parameters or ()))
    head = notation.term(syntax.Call(Name(node.name), parameters) if parameters else Name(node.name))
    return (*head, _EQUALS, *notation.value(node.body))


class _Piece(NamedTuple):
    """`level` is how tightly it binds. An `open` piece, such as a sum, would swallow a factor that followed it."""

    row: Row
    level: int = ATOM
    open: bool = False

    def at(self, level: int) -> Row:
        return self.row if self.level >= level else _parenthesised(self.row)

    def closed_at(self, level: int) -> Row:
        return _parenthesised(self.row) if self.open else self.at(level)


@dataclass(frozen=True)
class _Notation:
    names: Names
    displayed: bool

    @property
    def small(self) -> _Notation:
        return replace(self, displayed=False)

    def term(self, term: Expr, level: int = LOOSEST) -> Row:
        return self.piece(term).at(level)

    def value(self, term: Expr) -> Row:
        """What follows `name =`: a proposition needs parentheses there, and a function does not."""
        return self.term(term, LOOSEST if isinstance(term, syntax.Lambda) else SUM)

    def terms(self, terms: Sequence[Expr]) -> Row:
        return joined([_DOTS if term is None else self.term(term) for term in _elided(terms)], COMMA)

    def piece(self, term: Expr) -> _Piece:
        match term:
            case Number():
                return _number(term.text or str(term.value))
            case syntax.Text(value):
                return _Piece((Words(f"“{printable(value)}”"),))
            case Name(name):
                built_in = None if name in self.names else _CONSTANTS.get(name) or _NUMBER_SETS.get(name)
                return _Piece((built_in or self.names.box(name),))
            case Unary("-", operand):
                inner = self.piece(operand)
                row = _parenthesised(inner.row) if _is_negative(inner.row) else inner.at(PRODUCT)
                return _Piece((Symbol("−"), *row), PRODUCT if inner.level == PRODUCT else NEGATION, inner.open)
            case Unary(_, operand):
                return _Piece((Symbol("¬"), *self.term(operand, ATOM)), NOT)
            case Binary():
                return self._binary(term)
            case syntax.Comparison(operands, relations):
                row = self.term(operands[0], SUM)
                for relation, operand in zip(relations, operands[1:], strict=True):
                    row += (Symbol(_RELATIONS[relation], "relation"), *self.term(operand, SUM))
                return _Piece(row, RELATION)
            case syntax.Rate(left, relation, right, depends):
                mark = Symbol(relation, "relation")
                marked = Scripts(mark, self.small.terms(depends)) if depends else mark
                return _Piece((*self.term(left, SUM), marked, *self.term(right, SUM)), RELATION)
            case syntax.SetOf(domain):
                return _Piece(self.domain(domain), LOOSEST if isinstance(domain, syntax.Arrow) else ATOM)
            case syntax.Member(element, domain):
                return _Piece((*self.term(element, SUM), *self._membership(domain)), RELATION)
            case syntax.Property():
                return _Piece(self._property(term), RELATION)
            case syntax.Call(function, arguments):
                return self._call(function, arguments)
            case syntax.Bars(function, operand):
                return _Piece((self._fenced(function, (operand,)),))
            case syntax.Index(array, indices):
                return _Piece((self._index(array, indices),))
            case syntax.Vector(items):
                return _Piece((self._vector(items),))
            case syntax.Comprehension(body, binding):
                return _Piece((Scripts(*_parenthesised(self.term(body)), *self._limits(binding, None)),), POWER)
            case syntax.Binder():
                return self._binder(term)
            case syntax.Quantifier(kind, bindings, body):
                sign = Symbol("∀" if kind == "forall" else "∃")
                return _Piece((sign, *self.bindings(bindings), _COLON, *self.term(body)), LOOSEST)
            case syntax.Conditional():
                return _Piece((self._cases(term),), POWER, open=True)
            case syntax.Lambda(parameters, body):
                head = joined([(self.names.box(name),) for name in parameters], COMMA)
                head = head if len(parameters) == 1 else _parenthesised(head)
                return _Piece((*head, Symbol("↦", "relation"), *self.term(body, SUM)), LOOSEST)
            case syntax.Limit():
                return _Piece(self._limit(term), LIMIT)
        raise TypeError(f"not a term: {term!r}")

    def _binary(self, term: Binary) -> _Piece:
        operator, level = term.operator, BINARY_LEVELS[term.operator]
        left, right = self.piece(term.left), (self.small if operator == "^" else self).piece(term.right)
        match operator:
            case "^":
                return _Piece((_raised(left, right.row),), POWER)
            case "/" if self.displayed and isinstance(term.left, Unary):
                return self.piece(Unary("-", Binary("/", term.left.operand, term.right)))
            case "/" if self.displayed:
                return _Piece((Fraction(left.row, right.row),), POWER)
            case "/":
                numerator = _parenthesised(left.row) if _has_slash(left.row) else left.closed_at(PRODUCT)
                return _Piece((*numerator, Symbol("/"), *right.closed_at(POWER)), PRODUCT)
            case "*" | "@":
                first = _parenthesised(left.row) if _has_slash(left.row) else left.closed_at(PRODUCT)
                sign = Symbol(term.sign.replace("·", "⋅"), "binary")
                row = (*first, sign, *right.at(POWER)) if term.sign else _product(first, right.at(POWER))
                return _Piece(row, PRODUCT, right.open and right.level >= POWER)
            case "∘":
                return _Piece((*left.closed_at(POWER), Symbol("∘", "binary"), *right.closed_at(POWER)), PRODUCT)
            case "+" | "-":
                first = left.at(SUM) if right.open else left.closed_at(SUM)
                second = _parenthesised(right.row) if _is_negative(right.row) else right.at(PRODUCT)
                sign = Symbol("+" if operator == "+" else "−", "binary")
                return _Piece((*first, sign, *second), SUM, right.open)
            case "and" | "or":
                # Mixed connectives get parentheses, whatever their precedence.
                first = left.row if left.level == level else left.at(NOT)
                return _Piece((*first, WIDE, Words(operator), WIDE, *right.at(NOT)), level)
        arrow = Symbol("⟹" if operator == "implies" else "⟺", "relation")
        tighter = BINARY_LEVELS["or"]
        return _Piece((*left.at(tighter), arrow, *right.at(tighter)), level)

    def _call(self, function: Expr, arguments: tuple[Expr, ...]) -> _Piece:
        if isinstance(function, Name) and function.name not in self.names:
            sets = SET_ARGUMENTS.get(function.name, ())
            arguments = tuple(syntax.SetOf(syntax.as_domain(x)) if k in sets else x for k, x in enumerate(arguments))
        if not isinstance(function, Name):
            head = self.term(function, ATOM)
        elif function.name in self.names:
            head = (self.names.box(function.name, is_function=True),)
        elif special := self._built_in(function.name, arguments):
            return special
        elif function.name in _RENAMED:
            head = (Letters(_RENAMED[function.name]),)
        else:
            head = (self.names.box(function.name, is_function=True),)
        return _Piece((*head, *_parenthesised(self.terms(arguments))))

    def _built_in(self, name: str, arguments: tuple[Expr, ...]) -> _Piece | None:
        """None for those that are written as a name and its arguments."""
        match name, arguments:
            case ("abs" | "norm" | "floor" | "ceil", (_,)) | ("dot", (_, _)):
                return _Piece((self._fenced(name, arguments),))
            case "norm", (vector, order):
                return _Piece((Scripts(self._fenced("norm", (vector,)), self.small.term(order)),))
            case "frobenius" | "opnorm", (_,):
                return _Piece((Scripts(self._fenced("norm", arguments), _NORMS[name]),))
            case "opnorm", (matrix, order):
                side = self.small.term(order)
                return _Piece((Scripts(self._fenced("norm", (matrix,)), (*side, _TO, *side)),))
            case "interval", (low, high):
                return self.piece(syntax.SetOf(syntax.Interval(low, high, True, True)))
            case "union" | "intersection", (_, _):
                sides = [self.term(side, ATOM) for side in arguments]
                return _Piece(joined(sides, Symbol("∪" if name == "union" else "∩", "binary")), SUM)
            case ("lp_norm", (f, _, where)) | ("sup_norm", (f, where)):
                exponent = arguments[1] if name == "lp_norm" else Name("inf")
                raised = self.small.term(exponent)
                space = (Scripts(Letters("L", italic=True), (), raised), *_parenthesised(self.small.term(where)))
                return _Piece((Scripts(self._fenced("norm", (f,)), space),))
            case "sqrt", (x,):
                return _Piece((Root(self.term(x)),), POWER)
            case "transpose" | "inv" | "adjoint", (x,):
                return _Piece((_raised(self.piece(x), _SUPERSCRIPTS[name]),), POWER)
            case "matrix_power", (matrix, exponent):
                return self.piece(Binary("^", matrix, exponent))
            case "factorial", (n,):
                return _Piece((*self.term(n, ATOM), Symbol("!")), POWER)
            case "binomial", (n, k):
                return _Piece(_parenthesised((Grid(((self.term(n),), (self.term(k),))),)))
            case "indicator", (proposition,):
                return _Piece((Symbol("𝟏"), Fenced("[", self.term(proposition), "]")))
            case "eye", (n,):
                return _Piece((Scripts(Letters("I"), self.small.term(n)),))
            case "hadamard", (a, b):
                sides = [self.piece(side).closed_at(POWER) for side in (a, b)]
                return _Piece(_parenthesised(joined(sides, Symbol("⊙", "binary"))))
            case "outer", (u, v):
                column = self.piece(u).closed_at(POWER)
                return _Piece(_product(column, (_raised(self.piece(v), _SUPERSCRIPTS["transpose"]),)), PRODUCT)
            case "grad", (f, x):
                return _Piece((Symbol("∇"), *self.term(f, ATOM), *_parenthesised(self.term(x))))
            case "deriv", (f, x, *orders) if len(orders) < 2:
                mark = _parenthesised(self.small.term(orders[0])) if orders else (Symbol("′"),)
                return _Piece((_raised(self.piece(f), mark), *_parenthesised(self.term(x))))
        return None

    def _fenced(self, name: str, arguments: tuple[Expr, ...]) -> Box:
        return Fenced(_FENCES[name][0], self.terms(arguments), _FENCES[name][1])

    def _index(self, array: Expr, indices: tuple[Expr | syntax.Range | syntax.WholeAxis, ...]) -> Box:
        small = self.small
        rows = [
            (*small.term(index.low), Symbol(":"), *small.term(index.high))
            if isinstance(index, syntax.Range)
            else small.term(index)
            if isinstance(index, Expr)
            else (Symbol(":"),)
            for index in indices
        ]
        base = self.term(array, ATOM)
        if len(base) > 1 or isinstance(base[0], Scripts):
            base = (Fenced("[", base, "]"),)
        return Scripts(base[0], joined(rows, COMMA))

    def _vector(self, items: tuple[Expr, ...]) -> Box:
        rows = [item.items for item in items if isinstance(item, syntax.Vector)]
        is_list_of_matrices = any(isinstance(row[0], syntax.Vector) for row in rows)
        if len(rows) < len(items) or len({len(row) for row in rows}) != 1 or is_list_of_matrices:
            return Fenced("(", self.terms(items), ")")
        small, gap = self.small, [None] * len(_elided(rows[0]))
        cells = [gap if row is None else _elided(row) for row in _elided(rows)]
        grid = tuple(tuple(_DOTS if cell is None else small.term(cell) for cell in row) for row in cells)
        return Fenced("[", (Grid(grid),), "]")

    def _cases(self, term: Expr) -> Box:
        small, rows = self.small, []
        while isinstance(term, syntax.Conditional):
            rows.append((small.term(term.then), (Words("if"), WIDE, *small.term(term.condition))))
            term = term.otherwise
        return Fenced("{", (Grid((*rows, (small.term(term), (Words("otherwise"),))), centred=False),), "")

    def _binder(self, term: syntax.Binder) -> _Piece:
        if term.kind == "count":
            conditions = Binary("and", term.guard, term.body) if term.guard else term.body
            members = (*self.bindings(term.bindings), _COLON, *self.term(conditions))
            return _Piece((Symbol("#"), Fenced("{", members, "}")))
        if term.kind in _DRAWING:
            draws = Scripts(Letters(_DRAWING[term.kind]), self.small.bindings(term.bindings))
            return _Piece((draws, Fenced("[", self.term(term.body), "]")))
        body = self.piece(term.body)
        if term.kind == "integral":
            return _Piece(self._integral(term, body), POWER, open=True)
        # A guard may mention every index, so it stands under the last sign.
        guards = [*(None for _ in term.bindings[1:]), term.guard]
        sign = Symbol(_BINDERS.get(term.kind, term.kind), "large")
        signs = (Scripts(sign, *self._limits(b, guard)) for b, guard in zip(term.bindings, guards, strict=True))
        return _Piece(
            (*signs, *(_parenthesised(body.row) if _is_negative(body.row) else body.at(PRODUCT))), POWER, True
        )

    def _integral(self, term: syntax.Binder, body: _Piece) -> Row:
        small, row = self.small, body.closed_at(PRODUCT)
        if term.guard:
            row = (*body.closed_at(POWER), THIN, Symbol("𝟏"), Fenced("[", self.term(term.guard), "]"))
        for binding in reversed(term.bindings):
            # Not from a to b: an interval with b < a is empty, where that integral would change its sign.
            sign = Scripts(Symbol("∫", "large"), small.domain(binding.domain))
            row = (sign, *row, THIN, Letters("d"), self.names.box(binding.name))
        return row

    def _limits(self, binding: Binding, guard: Expr | None) -> tuple[Row, Row]:
        small, name, domain = self.small, binding.name, binding.domain
        if isinstance(domain, syntax.Range):
            low, high, variable = small.term(domain.low), small.term(domain.high), self.names.box(name)
            if guard is None:
                return (variable, _EQUALS, *low), high
            at_most = Symbol("≤", "relation")
            below = (*low, at_most, variable, *(() if high == (_CONSTANTS["inf"],) else (at_most, *high)))
        else:
            below = small.bindings([binding])
        return ((*below, THIN, _COLON, THIN, *small.term(guard)) if guard else below), ()

    def _limit(self, term: syntax.Limit) -> Row:
        if term.kind == "->":
            behaviour = (_TO, *self.term(term.target, SUM))
        else:
            behaviour = (_EQUALS, Names().box(term.kind), *_parenthesised(self.term(term.target)))
        point = self.piece(term.point)
        end = (_raised(point, (Symbol(term.side.replace("-", "−")),)),) if term.side else point.row
        approach = (self.names.box(term.variable), _TO, *end)
        return (*self.term(term.term, SUM), *behaviour, WIDE, Words("as"), WIDE, *approach)

    def _property(self, term: syntax.Property) -> Row:
        small, adjective = self.small, _PROPERTIES.get(term.name, term.name.replace("_", " "))
        predicate: Row
        match term.name, term.arguments:
            case "lp", (p,):
                predicate = (Words("is in"), WIDE, Scripts(Letters("L", italic=True), (), small.term(p)))
            case "lipschitz", (constant,):
                predicate = (Words("is"), WIDE, *small.term(constant, ATOM), Words("-Lipschitz"))
            case "holder", (_, _):
                predicate = (Words("is"), WIDE, *_parenthesised(small.terms(term.arguments)), Words("-Hölder"))
            case "polynomial", (degree,):
                predicate = (Words("is a polynomial of degree at most"), WIDE, *small.term(degree))
            case "differentiable", (order,):
                predicate = (Words("is"), WIDE, *small.term(order, ATOM), WIDE, Words("times differentiable"))
            case _, arguments:
                predicate = (Words(f"is {adjective}"), *(_parenthesised(small.terms(arguments)) if arguments else ()))
        where = (WIDE, Words("on"), WIDE, *self.domain(term.domain)) if term.domain else ()
        return (*self.term(term.subject, SUM), WIDE, *predicate, *where)

    def bindings(self, bindings: Iterable[Binding]) -> Row:
        groups = [
            (*joined([(self.names.box(binding.name),) for binding in run], COMMA), *self._membership(domain))
            for domain, run in groupby(bindings, key=lambda binding: binding.domain)
        ]
        return joined(groups, COMMA, WIDE)

    def _membership(self, domain: Domain) -> Row:
        return ({syntax.Arrow: _COLON, syntax.Draw: _DRAWN}.get(type(domain), _IN), *self.domain(domain))

    def domain(self, domain: Domain) -> Row:
        small = self.small
        match domain:
            case syntax.NamedDomain(name, ()):
                return (_NUMBER_SETS.get(name, Letters(name)),)
            case syntax.NamedDomain(name, arguments):
                return (Letters(name), *_parenthesised(small.terms(arguments)))
            case syntax.Interval(low, high, low_closed, high_closed):
                return (Fenced("[" if low_closed else "(", small.terms((low, high)), "]" if high_closed else ")"),)
            case syntax.Range(low, high):
                ends = [small.term(low), _DOTS, small.term(high)]
                return (Fenced("{", joined([end for end in ends if end != (_CONSTANTS["inf"],)], COMMA), "}"),)
            case syntax.FiniteSet(items):
                return (Fenced("{", small.terms(items), "}"),)
            case syntax.Subset(binding, condition):
                return (Fenced("{", (*small.bindings([binding]), _COLON, *small.term(condition)), "}"),)
            case syntax.Image(body, bindings, guard):
                conditions = (*small.bindings(bindings), *((COMMA, *small.term(guard)) if guard else ()))
                return (Fenced("{", (*small.term(body), _COLON, *conditions), "}"),)
            case syntax.Members(term) | syntax.Draw(term):
                return small.term(term, SUM)
            case syntax.Power(base, shape):
                sizes = [small.term(size, PRODUCT if len(shape) > 1 else LOOSEST) for size in shape]
                return (_raised(_Piece(self._operand(base)), joined(sizes, Symbol("×", "binary"))),)
            case syntax.Arrow(source, target):
                return (*self._operand(source), _TO, *self._operand(target))
        raise TypeError(f"not a domain: {domain!r}")

    def _operand(self, domain: Domain) -> Row:
        return _parenthesised(self.domain(domain)) if isinstance(domain, syntax.Arrow) else self.domain(domain)


def _parenthesised(row: Row) -> tuple[Box]:
    return (Fenced("(", row, ")"),)


def _is_negative(row: Row) -> bool:
    return row[0] == Symbol("−")


def _has_slash(row: Row) -> bool:
    return Symbol("/") in row


def _elided(items: Sequence[Item]) -> Sequence[Item | None]:
    return items if len(items) <= MOST_ENTRIES else [*items[: MOST_ENTRIES // 2], None, *items[-2:]]


def _number(text: str) -> _Piece:
    """`text` is a literal, or a fraction where code made the number."""
    digits, _, exponent = text.lower().replace("−", "-").replace("–", "-").partition("e")
    row = joined([_digits(part) for part in digits.split("/")], Symbol("/"))
    if not exponent:
        return _Piece(row, PRODUCT if _has_slash(row) else ATOM)
    power = Scripts(Letters("10"), (), (*(Symbol("−"),) * exponent.startswith("-"), Letters(str(abs(int(exponent))))))
    return _Piece((power,), POWER) if digits == "1" else _Piece((*row, Symbol("×", "binary"), power), PRODUCT)


def _digits(text: str) -> Row:
    if len(text) <= MOST_DIGITS:
        return (Letters(text),)
    return (Letters(text[:12]), *_DOTS, Letters(text[-6:]), WIDE, Words(f"({len(re.findall('[0-9]', text))} digits)"))


def _raised(base: _Piece, exponent: Row) -> Box:
    match base.closed_at(ATOM):
        case (Scripts(inner, below, ()),):
            return Scripts(inner, below, exponent)
        case (Letters() | Symbol() | Fenced() as only,):
            return Scripts(only, (), exponent)
    return Scripts(*_parenthesised(base.row), (), exponent)


def _product(left: Row, right: Row) -> Row:
    """Factors stand side by side, unless they would run into one number or look like a function and its argument."""
    last, first = _base(left[-1]), _base(right[0])
    is_number = isinstance(first, Letters) and not first.text[0].isalpha()
    after_number = isinstance(last, Letters) and not last.text[0].isalpha()
    like_a_call = isinstance(first, Fenced) and first.opening == "(" and isinstance(last, Letters) and not after_number
    if is_number or like_a_call or (after_number and isinstance(first, Fraction)):
        return (*left, Symbol("⋅", "binary"), *right)
    are_letters = all(isinstance(box, Letters) and len(box.text) == 1 for box in (last, first))
    return (*left, *right) if are_letters else (*left, THIN, *right)


def _base(box: Box) -> Box:
    return box.base if isinstance(box, Scripts) else box
