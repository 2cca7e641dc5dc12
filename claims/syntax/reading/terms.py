"""Terms and propositions, by precedence climbing."""

from fractions import Fraction
from typing import Literal

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax import Binary, Expr
from lemmacheck.claims.syntax.builtins import PROPERTIES
from lemmacheck.claims.syntax.grammar import (
    AND,
    BINARY_LEVELS,
    BINDERS,
    DRAWING_BINDERS,
    IFF,
    IMPLIES,
    LIMIT,
    LONGEST_CHAIN,
    LOOSEST,
    MAX_DIGITS,
    NEGATION,
    NOT,
    OR,
    PRODUCT,
    RELATION,
    SUM,
)
from lemmacheck.claims.syntax.reading import ambiguity, domains
from lemmacheck.claims.syntax.reading.cursor import Cursor
from lemmacheck.claims.syntax.reading.lexer import Passage, Token

_RELATIONS = frozenset({"=", "!=", "<", "<=", ">", ">="})
_LEVELS = (
    {operator: level for operator, level in BINARY_LEVELS.items() if operator != "^"}
    | dict.fromkeys([*_RELATIONS, "≲", "≳", "in", "∉", "not", "is"], RELATION)
    | dict.fromkeys(["->", "as"], LIMIT)
)
_GROWTH: dict[str, Literal["O", "o", "Omega", "Theta"]] = {
    "O": "O",
    "o": "o",
    "Omega": "Omega",
    "Ω": "Omega",
    "Theta": "Theta",
    "Θ": "Theta",
}
_AFTER_POINT = frozenset({"end", ")", "]", "}", ",", ":", "then", "else", "for", "if", "and", "or", "implies", "iff"})

_PRODUCT_SIGNS = {"·": "·", "⋅": "·", "×": "×"}

Link = tuple[str, Expr, Place]
"""An operator or the sign of a product, the operand after it, and the operator's place."""


class Parser(Cursor):
    def __init__(self, passage: Passage) -> None:
        super().__init__(passage)
        self._open_bar = ""  # The innermost bracket, if it is a bar.
        self._in_point = False  # Whether a sign with nothing after it is the side of a limit.

    def term(self, level: int = LOOSEST) -> Expr:
        """The longest term whose operators bind at `level` or tighter."""
        start, connected = self.position, self.token.kind == "not"
        left = self._operand(level)
        while (found := self._level_ahead()) >= level:
            if found == LIMIT:
                return self._limit(left, connected)
            connected = connected or found < NOT
            left = self._relation(left, start) if found == RELATION else self._chain(left, found, start)
        return left

    def value(self) -> Expr:
        """All of an argument, or of what a name is given: a term, or a domain that cannot be read as one."""
        if not domains.is_ahead(self):
            return self.term()
        return syntax.SetOf(place=self.place(self.token), domain=domains.domain(self))

    def terms(self) -> tuple[Expr, ...]:
        return self._rest_of_list(self.term())

    def optional_arguments(self) -> tuple[Expr, ...]:
        if self.token.kind != "(":
            return ()
        opener = self.advance()
        arguments = self.terms()
        self.close(opener, ")")
        return arguments

    def parameters(self) -> tuple[str, ...]:
        """`(a, b)`."""
        opener = self.advance()
        names: dict[str, None] = {}
        while not names or self.accept(","):
            name = self.name()
            if name.value in names:
                raise self.error(name, f"two parameters are called `{name.value}`", "rename one of them")
            names[name.value] = None
        self.close(opener, ")")
        return tuple(names)

    def _rest_of_list(self, first: Expr) -> tuple[Expr, ...]:
        items = [first]
        while self.accept(","):
            items.append(self.term())
        return tuple(items)

    # Infix operators

    def _level_ahead(self) -> int:
        """The level of the operator at hand, or -1 if the term ends here."""
        level = _LEVELS.get(self.token.kind)
        if level is None:
            return PRODUCT if self._implicit_product() else -1
        if level == SUM and self._in_point and self.peek(1).kind in _AFTER_POINT:
            return -1
        return level

    def _implicit_product(self) -> bool:
        """`2x`, `2(x + 1)` and `2|x|`: only after a literal, and on its line."""
        token = self.token
        if token.kind not in ("name", "(", "|", "‖") or token.kind == self._open_bar:
            return False
        previous = self.peek(-1)
        return previous.kind == "number" and previous.line == token.line

    def _chain(self, first: Expr, level: int, start: int) -> Expr:
        """All the operators of one level in a row."""
        links: list[Link] = []
        arrows = 0
        while self._level_ahead() == level:
            token = self.token
            if token.kind in _LEVELS:
                operator = _PRODUCT_SIGNS.get(token.value, self.advance().kind)
                arrows += level == IMPLIES and not token.value.isalpha()
            else:
                ambiguity.refuse_unclear_factor(self, start, after_product=not links or links[-1][0] not in "/@")
                operator = "*"
            links.append((operator, self.term(level + 1), self.place(token)))
        if (level == IFF or arrows) and len(links) > 1:
            raise ambiguity.chained(self, token, [first, *(operand for _, operand, _ in links)])
        if level == IMPLIES:
            premises = [first, *(operand for _, operand, _ in links)]
            result = premises.pop()
            for premise, (_, _, place) in zip(reversed(premises), reversed(links), strict=True):
                result = Binary("implies", premise, result, place=place)
            return result
        return _fold(first, links, regroup=level in (SUM, AND, OR) or all(link[0] == "*" for link in links))

    def _relation(self, left: Expr, start: int) -> Expr:
        place = self.place(self.token)
        result: Expr
        negated = False
        if self.token.kind in _RELATIONS:
            operands, relations, operand_start = [left], list[str](), start
            while self.token.kind in _RELATIONS:
                if relations:
                    ambiguity.refuse_second_statement(self, start, operand_start)
                relations.append(self.advance().kind)
                operand_start = self.position
                operands.append(self.term(SUM))
            result = syntax.Comparison(tuple(operands), tuple(relations), place=place)
        elif self.token.kind in ("≲", "≳"):
            result = self._rate(left)
        elif self.accept("is"):
            negated = self.accept("not")
            place = self.place(self.token)
            name, arguments = self.one_of(PROPERTIES, "a property"), self.optional_arguments()
            where = domains.domain(self) if self.accept("on") else None
            result = syntax.Property(left, name, arguments, where, place=place)
        else:
            negated = self.token.kind != "in"
            if self.advance().kind == "not":
                self.expect("in", "`not` stands before a statement; join two statements with `and` or `or`")
            result = syntax.Member(left, domains.domain(self), place=place)
        if _LEVELS.get(self.token.kind, LOOSEST) >= RELATION:
            hint = "join two statements with `and`, and put a shape such as `real^(n + 1)` in parentheses"
            raise self.unexpected("the end of this statement", hint)
        return syntax.Unary("not", result, place=place) if negated else result

    def _rate(self, left: Expr) -> Expr:
        sign, depends = self.advance(), list[syntax.Name]()
        if self.token.kind == "[" and self.token.start == sign.end:
            opener = self.advance()
            while not depends or self.accept(","):
                name = self.name("list the `given` names on which the constant may depend")
                depends.append(syntax.Name(name.value, place=self.place(name)))
            self.close(opener, "]")
        relation: Literal["≲", "≳"] = "≲" if sign.kind == "≲" else "≳"
        return syntax.Rate(left, relation, self.term(SUM), tuple(depends), place=self.place(sign))

    def _limit(self, left: Expr, connected: bool) -> Expr:
        """The rest of a limit. `connected` says that `left` has a connective outside all brackets."""
        arrow = self.token
        kind: Literal["->", "O", "o", "Omega", "Theta"]
        alone = (
            "a limit beside `and`, `or`, `not`, `implies` or `iff` stands in parentheses: `P and (t -> c as x -> a)`"
        )
        if connected and any(token.kind == "as" for token in self.tokens[self.position :]):
            raise self.error(arrow, "it is not clear how much of this statement the limit covers", alone)
        match left:
            case _ if self.accept("->"):
                kind, target = "->", self.term(SUM)
                if self.token.kind != "as":
                    hint = "a limit is written `t -> c as x -> a`; between statements write `implies`"
                    raise self.error(arrow, "this `->` has no `as` after its target", hint)
            case syntax.Comparison((subject, syntax.Call(syntax.Name(name), (target,))), ("=",)) if name in _GROWTH:
                left, kind = subject, _GROWTH[name]
            case _:
                hint = "write `t -> c as x -> a`, or `t = O(u) as x -> a` with `O`, `o`, `Omega` or `Theta`"
                raise self.error(arrow, "this `as` follows neither a limit nor a growth bound", hint)
        self.advance()
        variable = self.name()
        self.expect("->", f"say where it goes, as in `as {variable.value} -> inf`")
        outer, self._in_point = self._in_point, True
        point = self.term(SUM)
        self._in_point = outer
        side: Literal["", "+", "-"] = ""
        if self.token.kind in ("+", "-") or (self.token.value in ("+", "-") and self.token.kind == "superscript"):
            token = self.advance()
            side = "+" if "+" in (token.kind, token.value) else "-"
        if self.token.kind in _LEVELS:
            raise self.unexpected("the end of the limit", alone)
        return syntax.Limit(left, kind, target, variable.value, point, side, place=self.place(variable))

    # Operands

    def _operand(self, level: int) -> Expr:
        self.descend()
        token, start = self.token, self.position
        kind = token.kind
        result: Expr
        if kind in ("-", "+"):
            self.advance()
            result = self._operand(NEGATION)
            if kind == "-":
                result = syntax.Unary("-", result, place=self.place(token))
        elif kind == "not" and level <= NOT:
            self.advance()
            result = syntax.Unary("not", self.term(NOT), place=self.place(token))
        elif kind in ("forall", "exists"):
            self.advance()
            bindings = domains.bindings(self)
            self.expect(":", f"write `{kind} x in D: P`")
            quantifier: Literal["forall", "exists"] = "forall" if kind == "forall" else "exists"
            result = syntax.Quantifier(quantifier, bindings, self.term(), place=self.place(token))
        elif kind == "if":
            result = self._conditional()
        elif level == LOOSEST and self._lambda_ahead():
            parameters = self.parameters() if kind == "(" else (self.advance().value,)
            self.advance()
            result = syntax.Lambda(parameters, self.value(), place=self.place(token))
        else:
            result = self._power(self.applied(), start)
        self.nesting -= 1
        return result

    def _conditional(self) -> Expr:
        place = self.place(self.advance())
        hint = "write `if P then a else b`, or `P implies Q`"
        condition = self.term()
        self.expect("then", hint)
        then = self.term()
        self.expect("else", hint)
        return syntax.Conditional(condition, then, self.term(), place=place)

    def _lambda_ahead(self) -> bool:
        if self.token.kind != "(":
            return self.token.kind == "name" and self.peek(1).kind == "=>"
        offset = 1
        while self.peek(offset).kind in ("name", ","):
            offset += 1
        return self.peek(offset).kind == ")" and self.peek(offset + 1).kind == "=>"

    def _power(self, base: Expr, start: int) -> Expr:
        token = self.token
        if token.kind == "superscript" and token.value not in ("+", "-"):
            return Binary("^", base, self.superscript(), place=self.place(token))
        if not self.accept("^"):
            return base
        exponent_start = self.position
        exponent = self._operand(NEGATION)
        if self.token.kind == "/":
            ambiguity.refuse_unclear_exponent(self, start, exponent_start)
        return Binary("^", base, exponent, place=self.place(token))

    def superscript(self) -> Expr:
        token = self.token
        place, text = self.place(token), token.value.lstrip("+-")
        if not text:
            raise self.unexpected("an exponent", "write the positive reals as `(0, inf)`")
        self.advance()
        size = syntax.Name(text, place=place) if text == "n" else _number(text, place)
        return syntax.Unary("-", size, place=place) if token.value[0] == "-" else size

    def applied(self) -> Expr:
        """An atom with the calls and indices after it."""
        result = self._atom()
        while (self.token.kind in ("(", "[") or self.token.value == "ᵀ") and self.peek(-1).kind != "number":
            if self.token.value == "ᵀ":
                result = syntax.Call(syntax.Name("ᵀ", place=self.place(self.advance())), (result,), place=result.place)
                continue
            outer, self._open_bar = self._open_bar, ""
            result = self._call(result) if self.token.kind == "(" else self._index(result)
            self._open_bar = outer
        return result

    def _call(self, function: Expr) -> Expr:
        may_be_function = syntax.Name | syntax.Call | syntax.Index | syntax.Lambda | syntax.Conditional
        if not isinstance(function, may_be_function) and not (
            isinstance(function, Binary) and function.operator in "+-*/∘"
        ):
            raise self.error(self.token, "what stands before this `(` is not a function", "write `*` for a product")
        opener = self.advance()
        arguments = [self.value()]
        result: Expr
        if self.token.kind == "for" and isinstance(function, syntax.Name) and function.name.lower() in BINDERS:
            result = self._binder(function.name.lower(), arguments[0], function.place)
        else:
            while self.accept(","):
                arguments.append(self.value())
            result = syntax.Call(function, tuple(arguments), place=function.place)
        self.close(opener, ")")
        return result

    def _binder(self, kind: str, body: Expr, place: Place) -> Expr:
        bindings = domains.loops(self, may_draw=kind in DRAWING_BINDERS)
        if self.token.kind == "if" and kind in DRAWING_BINDERS:
            message = f"an `if` in `{kind}` can be read two ways: it restricts, or it conditions"
            hint = "multiply by `indicator(P)`; to condition, also divide by `prob(P for …)`"
            raise self.error(self.token, message, hint)
        return syntax.Binder(kind, body, bindings, self.term() if self.accept("if") else None, place=place)

    def _index(self, array: Expr) -> Expr:
        opener = self.advance()
        indices: list[Expr | syntax.Range | syntax.WholeAxis] = []
        while not indices or self.accept(","):
            if self.token.kind == ":":
                indices.append(syntax.WholeAxis(place=self.place(self.advance())))
                continue
            index = self.term()
            indices.append(syntax.Range(index, self.term(SUM), place=index.place) if self.accept("..") else index)
        if self.token.kind == ":":
            raise self.unexpected("`]`", "write a slice as `x[a..b]`, with both ends included and the first index 1")
        self.close(opener, "]")
        return syntax.Index(array, tuple(indices), place=array.place)

    def _atom(self) -> Expr:
        token = self.token
        kind, place = token.kind, self.place(token)
        if kind == "name":
            return syntax.Name(self.advance().value, place=place)
        if kind == "number":
            return _number(self.advance().value, place)
        if kind == "string":
            return syntax.Text(self.advance().value, place=place)
        if kind == "{":
            return syntax.SetOf(domains.braced(self), place=place)
        if kind not in ("(", "[", "|", "‖"):
            raise self.unexpected("a term", "write a number, a name or a term in parentheses here")
        self.advance()
        outer, self._open_bar = self._open_bar, kind if kind in ("|", "‖") else ""
        if kind == "(":
            result = self.term()
            self.close(token, ")")
        else:
            result = self._vector(token) if kind == "[" else self._bars(token)
        self._open_bar = outer
        return result

    def _vector(self, opener: Token) -> Expr:
        first = self.term()
        result: Expr
        if self.accept("for"):
            binding, *others = domains.bindings(self)
            if others or self.token.kind in ("for", "if"):
                hint = "write a matrix as `[[t for j in 1..n] for i in 1..m]`, and a choice as `if P then a else b`"
                raise self.error(opener, "a vector has exactly one index, and no `if` after its range", hint)
            result = syntax.Comprehension(first, binding, place=self.place(opener))
        else:
            result = syntax.Vector(self._rest_of_list(first), place=self.place(opener))
        self.close(opener, "]")
        return result

    def _bars(self, opener: Token) -> Expr:
        doubled = opener.kind == self.token.kind == "|" and opener.end == self.token.start
        operand = self.term(SUM)
        self.close(opener, opener.kind)
        if doubled and isinstance(operand, syntax.Bars):
            raise ambiguity.doubled_bars(self, opener, operand.operand)
        return syntax.Bars("abs" if opener.kind == "|" else "norm", operand, place=self.place(opener))


def _number(text: str, place: Place) -> Expr:
    if len(text) < 20 and text.isdigit():
        return syntax.Number(Fraction(int(text)), text, place=place)
    text = text.replace("−", "-").replace("–", "-").rstrip(".")
    digits, _, exponent = text.lower().partition("e")
    if len(text) > MAX_DIGITS or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(place, f"this number has more than {MAX_DIGITS} digits", "write it as a power, such as `10^k`")
    return syntax.Number(Fraction(text), text, place=place)


def _fold(first: Expr, links: list[Link], regroup: bool) -> Expr:
    """Group a chain to the left. A long associative one is halved instead, so that its tree stays low."""
    if regroup and len(links) > LONGEST_CHAIN:
        middle = len(links) // 2
        (operator, second, place), rest = links[middle], links[middle + 1 :]
        if operator == "-":
            rest = [("+" if sign == "-" else "-", operand, where) for sign, operand, where in rest]
        return Binary(operator, _fold(first, links[:middle], regroup), _fold(second, rest, regroup), place=place)
    for operator, operand, place in links:
        sign = _PRODUCT_SIGNS.get(operator, "")
        first = Binary("*" if sign else operator, first, operand, sign=sign, place=place)
    return first
