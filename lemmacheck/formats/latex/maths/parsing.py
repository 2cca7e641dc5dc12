"""A recursive-descent parser from tokens to terms. It never fails: a summand that it cannot read is opaque."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise

from lemmacheck.formats.latex.maths import terms
from lemmacheck.formats.latex.maths import vocabulary as words
from lemmacheck.formats.latex.maths.ellipses import without_dots
from lemmacheck.formats.latex.maths.terms import ONE, TWO, Term, add, either, function, label, mul, neg, number, symbol
from lemmacheck.formats.latex.maths.tokens import RECURRING, Token, Tokens, spelled, split

_NOT_A_TERM = (*words.RELATIONS, ",", ";", "∣", "∪", "∩", "∖", "±", "(", ")", "[", "]", "{", "}", "⇒")
_LETTER_MARKS = {"'": "prime", "*": "star", "+": "plus", "-": "minus", "†": "dagger", "⊥": "perp", "∘": "circ"}
_EXPECTATIONS = ("E.bb", "E.bf")
_PROBABILITIES = ("P.bb", "Pr", "Prob", "1.bb", "I.bb")
_ORDERS = ("O", "O.cal", "O.tilde", "O.cal.tilde", "o", "Theta", "Omega", "Theta.tilde", "Omega.tilde")
_GROUPING = ("()", "[]", "{}")
_MIXED = re.compile(r"[0-9]+\\frac\{[0-9]+\}\{[0-9]+\}")
_SCIENTIFIC = re.compile(r"[0-9.]+[eE][-+]?[0-9]{1,2}")
_LONGEST, _LARGEST_ROUNDED = 600, 8
DOTS = label("…")


class _Unreadable(Exception):
    pass


@lru_cache(maxsize=4096)  # Both meanings of `f(x)` parse `x`, which would double the work at each level.
def parse(tokens: Tokens) -> Term:
    if not 0 < len(tokens) <= _LONGEST or any(token.is_sign(*_NOT_A_TERM) or token.kind == "prose" for token in tokens):
        return opaque(tokens)
    usual, other = _with_exponents(tokens, is_eager=False), _with_exponents(tokens, is_eager=True)
    return _sum(usual) if usual == other else either("scientific", _sum(usual), _sum(other))


def _with_exponents(tokens: Tokens, is_eager: bool) -> Tokens:
    """`1e-3` and `2e3` become numbers. `2e-1` may be a difference, so it does only if `is_eager`."""
    for start, end in ((at, at + width) for at, t in enumerate(tokens) if t.kind == "number" for width in (3, 4)):
        text = spelled(tokens[start:end])
        if _SCIENTIFIC.fullmatch(text) and (is_eager or tokens[start].text == "1" or not {"+", "-"} & set(text)):
            joined = replace(tokens[start], text=str(Fraction(text)))
            return (*tokens[:start], joined, *_with_exponents(tokens[end:], is_eager))
    return tokens


def _sum(tokens: Tokens) -> Term:
    summands: list[Term] = []
    for is_negated, part in _summands(tokens):
        try:
            term = DOTS if len(part) == 1 and part[0].is_sign("…") else _lattice(part)
        except _Unreadable:
            term = opaque(part)
        term = neg(term) if is_negated else term
        last = summands[-1] if summands else ONE
        if last.op in ("sum", "max", "min") and last.args[0].name in term.letters:  # As in `\sum_i a_i + b_i`.
            term = Term(last.op, *last.args[:2], add(summands.pop().args[2], term))
        summands.append(term)
    if DOTS in summands or neg(DOTS) in summands:
        return without_dots("sum", summands, DOTS) or opaque(tokens)
    return add(*summands)


def opaque(tokens: Tokens) -> Term:
    """Keeps its letters apart, since it depends on those that are bound."""
    letters: list[Term] = []

    def hollow(token: Token) -> Token:
        if token.kind == "letter":
            letters.append(symbol(token.text))
            return Token("sign", "□", token.offset)
        return replace(token, inside=tuple(map(hollow, token.inside)))

    name = spelled(tuple(map(hollow, tokens)))
    return Term("opaque", *letters, name=name)


def condition(tokens: Tokens) -> Term | None:
    """Comparisons, joined by "and", "or" or commas."""
    for op in ("or", "and"):
        cuts = [i for i, t in enumerate(tokens) if (t.kind, t.text) == ("prose", op) or (op == "and" and t.text == ",")]
        if cuts:
            left, right = condition(tokens[: cuts[0]]), condition(tokens[cuts[0] + 1 :])
            return left and right and Term(op, left, right)
    signs = [token.text for token in tokens if token.is_sign(*words.COMPARISONS, "≠")]
    sides = [parse(side) for side in split(tokens, *signs)]
    if not signs or any(side.op == "opaque" for side in sides):
        return None
    links = (Term("compare", *sides[at : at + 2], name=sign) for at, sign in enumerate(signs))
    return reduce(lambda left, right: Term("and", left, right), links)


def law(tokens: Tokens) -> Term | None:
    """Such as `N(0, σ²)`. A covariance that has a capital or is bold is a matrix, and is not read."""
    if len(tokens) != 2 or tokens[0].text not in words.LAWS or tokens[1].text not in ("()", "[]"):
        return None
    inside = tokens[1].inside[0].inside if [token.text for token in tokens[1].inside] == ["[]"] else tokens[1].inside
    (name, count), parameters = words.LAWS[tokens[0].text], [parse(part) for part in split(inside, ",")]
    is_array = name == "normal" and any(x[0].isupper() or ".bf" in x for part in parameters for x in part.letters)
    is_read = len(parameters) == count and not any("opaque" in part.ops for part in parameters)
    return Term("law", *parameters, name=name) if is_read and not is_array else None


def _summands(tokens: Tokens) -> Iterator[tuple[bool, Tokens]]:
    """An integral runs to its differential."""
    start, is_negated, protected = 0, False, 0
    for index, token in enumerate(tokens):
        if token.is_sign("∫"):
            protected = max(protected, index + (_differential(tokens[index + 1 :]) or 0))
        elif token.is_sign("+", "-") and index >= protected:
            if index == start:
                start, is_negated = index + 1, is_negated != (token.text == "-")
            elif not tokens[index - 1].is_sign(*words.OPERATORS):
                yield is_negated, tokens[start:index]
                start, is_negated = index + 1, token.text == "-"
    yield is_negated, tokens[start:]


def _differential(tokens: Tokens) -> int | None:
    """Where the `d` stands that closes an integral."""
    depth = 0
    for index, (token, after) in enumerate(pairwise(tokens)):
        if token.is_sign("∫"):
            depth += 1
        elif (token.kind, token.text, after.kind) == ("letter", "d", "letter"):
            if not depth:
                return index
            depth -= 1
    return None


def _lattice(tokens: Tokens) -> Term:
    """The operators that bind more loosely than a product, from the left."""
    names = {"∨": "max", "∧": "min", "⊙": "hadamard", "⊗": "kronecker"}
    cuts = [index for index, token in enumerate(tokens) if token.is_sign(*names)]
    if not cuts or any(token.is_sign("∑", "∫", "∏") for token in tokens[: cuts[0]]):
        return _Product(tokens).whole()
    return function(names[tokens[cuts[-1]].text], _lattice(tokens[: cuts[-1]]), _lattice(tokens[cuts[-1] + 1 :]))


class _Product:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._at = tokens, 0

    @property
    def _next(self) -> Token:
        return self._tokens[self._at] if self._at < len(self._tokens) else Token("sign", "", 0)

    def _take(self) -> Token:
        token = self._next
        self._at += 1
        return token

    def _rest(self) -> Term:
        rest, self._at = self._tokens[self._at :], len(self._tokens)
        return _lattice(rest)

    def whole(self) -> Term:
        factors = self._run()
        while self._next.text:
            sign, after = self._take(), self._run()
            if sign.is_sign("/"):  # Is `a/bc` one fraction?
                above = mul(*factors)
                apart = mul(Term("div", above, after[0]), *after[1:])
                factors = [either("slash", Term("div", above, mul(*after)), apart)]
            elif sign.is_sign("·", "×", "*"):
                factors += after
            else:
                raise _Unreadable
        if DOTS not in factors:
            return mul(*factors)
        if product := without_dots("prod", factors, DOTS):
            return product
        raise _Unreadable

    def _run(self, stops: Callable[[Token], bool] = lambda _: False) -> list[Term]:
        """Factors with nothing between them."""
        factors = [self._factor()]
        while self._next.text and not self._next.is_sign(*words.OPERATORS) and not stops(self._next):
            factors.append(self._factor())
        return factors

    def _factor(self) -> Term:
        start, token = self._at, self._take()
        name = token.text.lower() if token.kind == "word" else ""
        if token.is_sign("-"):
            return neg(self._factor())
        if token.is_sign("…"):
            return DOTS
        pair = spelled((token, self._next)) if token.kind == "number" else ""
        if token.kind == self._next.kind == "number" or RECURRING.fullmatch(pair):  # As in `10 000`.
            raise _Unreadable
        if _MIXED.fullmatch(pair):
            parts = _atom(token), self._factor()
            return either("mixed number", mul(*parts), add(*parts))
        if token.is_sign("∫"):
            return self._integral()
        if token.is_sign("∑", "∏"):
            limits = self._scripts()
            if any(each.is_sign("'") for each in self._tokens[start : self._at]):  # It omits or halves some terms.
                raise _Unreadable
            return self._total("sum" if token.text == "∑" else "prod", *limits)
        if name in words.EXTREMES:
            return self._extreme(words.EXTREMES[name])
        below, above = self._scripts()
        self._at = start + 1
        if name in words.FUNCTIONS and (name == "log" or not below) and not spelled(above).startswith("-"):
            return self._function(name)
        is_operator = name in words.UNREAD_OPERATORS or token.size == "upright"
        if is_operator or (name in words.FUNCTIONS and self._tokens[-1].kind != "fence"):
            raise _Unreadable
        if not above and (token.text in _EXPECTATIONS or name == "var" or (token.text, self._next.text) == ("E", "[]")):
            return self._expectation(is_variance=name == "var")
        if token.text in (*_PROBABILITIES, *_ORDERS, "1.bf") and (measure := self._measure(start)):
            return self._postfix(measure)
        if token.is_sign("∇") and (gradient := self._gradient(below, above)):
            return gradient
        if token.kind in ("letter", "word") or token.is_sign("∇", "∂"):
            return self._symbol(token)
        if (token.kind, token.text) == ("command", "frac") and (derivative := self._derivative(token)):
            return derivative
        if token.kind == "fence" and token.text in ("‖‖", "⟨⟩"):
            return self._norm(token)
        return self._postfix(_atom(token))

    def _scripts(self) -> tuple[Tokens, Tokens]:
        """Below and above. A prime is above."""
        below: Tokens = ()
        above: Tokens = ()
        while self._next.kind == "script" or self._next.is_sign("'"):
            if (token := self._next).text == "_" and not below:
                below = token.inside
            elif token.text != "_" and (token.kind == "sign" or all(each.is_sign("'") for each in above)):
                above += token.inside if token.kind == "script" else (token,)
            else:
                break
            self._take()
        return below, above

    def _postfix(self, term: Term) -> Term:
        while self._next.kind == "script" or self._next.is_sign("'", "!"):
            if self._next.is_sign("!"):
                self._take()
                if self._next.is_sign("!"):  # A double factorial.
                    raise _Unreadable
                term = function("factorial", term)
                continue
            below, above = self._scripts()
            if spelled(below) == "+":
                term = function("relu", term)
            elif below:
                term = Term("call", symbol("entry", *_indices(below)), term)
            term = _raised(term, above)
        return term

    def _symbol(self, token: Token) -> Term:
        prefix = ""
        while token.is_sign("∇", "∂"):
            prefix += token.text + "".join(map(spelled, self._scripts()))
            token = self._take()
        if token.kind not in ("letter", "word"):
            raise _Unreadable
        base, above = _decorated(prefix.replace(".", "") + token.text, *self._scripts())
        while self._next.kind == "script" and not above:
            base, above = _decorated(base.name, *self._scripts(), base.args)
        if base is symbol("e") and above and spelled(above) not in ("T", "⊤"):
            return self._postfix(function("exp", parse(above)))
        term = _symbol_raised(base, above)
        if base is symbol("pi") and spelled(above) not in ("T", "⊤"):
            term = terms.substitute(term, {base: Term("constant", name="pi")})
        fence = self._next
        if fence.kind != "fence" or fence.text not in _GROUPING[: 3 if token.kind == "word" else 2]:
            return self._postfix(term)
        start = self._at = self._at + 1
        arguments = [parse(part) for part in split(fence.inside, ",", ";", "∣", "|", "‖")]
        head = symbol(base.name, *base.args, Term("upper", parse(above))) if above else base
        call = Term("call", head, *arguments)
        call = self._postfix(
            either("square", Term("pow", Term("call", base, *arguments), TWO), call) if spelled(above) == "2" else call
        )
        if len(arguments) > 1 or prefix or base.name in _EXPECTATIONS or token.kind == "word":
            return call
        self._at = start
        product = mul(term, self._postfix(_atom(fence)))
        if spelled(above).endswith(("⊤", "T")) or "matrix" in product.ops:
            return product
        return Term("either", call, product, name="call")

    def _function(self, name: str) -> Term:
        below, above = self._scripts()

        def applied(argument: Term) -> Term:
            value = natural = function(words.FUNCTIONS[name], argument)
            for base in (2, 10) if name == "log" and not below else ():
                value = either(f"base {base}", value, Term("div", natural, function("log", number(base))))
            return _raised(Term("div", value, function("log", parse(below))) if below else value, above)

        if self._next.kind == "fence" and self._next.text in _GROUPING:
            argument, start = _atom(self._take()), self._at
            outside = self._postfix(applied(argument))
            self._at = start
            return either("exponent", outside, applied(self._postfix(argument)))
        factors = self._run(lambda token: token.kind == "word" or token.text in (*_GROUPING, "∑", "∏", "∫"))
        value = either("argument", applied(mul(*factors)), mul(applied(factors[0]), *factors[1:]))
        if not (divisor := self._lone_divisor()):
            return value
        outside, inside = Term("div", value, divisor), applied(Term("div", mul(*factors), divisor))
        return inside if factors == [ONE] else either("divisor", outside, inside)  # As in `\log 1/δ`.

    def _lone_divisor(self) -> Term | None:
        """A slash and one factor after it, which is no function of its own."""
        start = self._at
        if self._take().is_sign("/") and self._next.kind in ("letter", "number") and len(run := self._run()) == 1:
            return run[0]
        self._at = start
        return None

    def _extreme(self, op: str) -> Term:
        below, above = self._scripts()
        if below:
            return self._total(op, below, above)
        fence = self._take()
        arguments = [parse(part) for part in split(fence.inside, ",")]
        if fence.text not in _GROUPING or len(arguments) < 2:
            raise _Unreadable
        if DOTS in arguments or any(argument.op == "opaque" for argument in arguments):
            raise _Unreadable
        return self._postfix(function(op, *arguments))

    def _total(self, op: str, below: Tokens, above: Tokens) -> Term:
        body, bindings = self._rest(), _bindings(op, below, above)

        def total(term: Term) -> Term:
            for bound, domain in reversed(bindings):
                term = Term(op, bound, domain, term)
            return term

        return _product_of(body, {bound.name for bound, _ in bindings}, total) if op == "prod" else total(body)

    def _integral(self) -> Term:
        below, above = self._scripts()
        rest = self._tokens[self._at :]
        if (end := _differential(rest)) is None:
            raise _Unreadable
        self._at += end + 1
        bound, measure = self._take(), ""
        if self._next.kind == "script":
            raise _Unreadable
        if self._next.text == "()" and [token.kind for token in self._next.inside] == ["letter"]:
            bound, measure = self._take().inside[0], bound.text
        if above and not measure:
            domain = Term("interval", parse(below), parse(above))
        else:
            domain = Term("set", opaque((*below, *above, Token("word", measure, 0))))
        return Term("integral", symbol(bound.text), domain, parse(rest[:end]) if end else ONE)

    def _expectation(self, is_variance: bool) -> Term:
        below, _ = self._scripts()
        fence, name = self._next, f"_{spelled(below)}" * bool(below)
        drawn, *source = split(below, "∼")
        named = law(source[0]) if len(source) == 1 and _bound_name(drawn) else None

        def average(body: Term) -> Term:
            if named and "|" not in name:
                return Term("expectation", symbol(_bound_name(drawn)), named, body)
            return Term("mean", body, name=name)

        if fence.kind != "fence" or fence.text not in _GROUPING:
            if is_variance:
                raise _Unreadable
            return average(mul(*self._run(lambda token: token.text in _EXPECTATIONS)))
        inside, *given = split(self._take().inside, "∣", "|")
        body, name, start = parse(inside), name + "".join(f"|{spelled(part)}" for part in given), self._at
        mean = average(body)
        if is_variance:
            return self._postfix(add(average(Term("pow", body, TWO)), neg(Term("pow", mean, TWO))))
        outside = self._postfix(mean)
        self._at = start
        within = average(self._postfix(body))
        return either("exponent", *((outside, within) if fence.text == "[]" else (within, outside)))

    def _measure(self, start: int) -> Term | None:
        """A probability, an indicator or an order of growth, of which no more than its kind is read."""
        below, _ = self._scripts()
        head, argument = self._tokens[start].text, (self._take().inside if self._next.text in _GROUPING else ())
        is_event = any(token.is_sign(*words.RELATIONS) for token in (*argument, *below))
        if head in _ORDERS and argument:
            return Term("order", opaque(self._tokens[start : self._at]))
        if head not in _ORDERS and (is_event or (argument and head[0] == "P")):
            return Term("chance", opaque((*self._tokens[start : self._at - bool(argument)], *_fenced(argument))))
        self._at = start + 1
        return None

    def _gradient(self, below: Tokens, above: Tokens) -> Term | None:
        """Of an expression. That of a named function is a symbol of its own."""
        operand = self._tokens[self._at + 1 : self._at + 2]
        if above or not _bound_name(below) or not operand or operand[0].kind not in ("fence", "word", "command"):
            return None
        self._scripts()
        return Term("derivative", symbol(_bound_name(below)), symbol(_bound_name(below)), self._rest())

    def _derivative(self, fraction: Token) -> Term | None:
        above, below = (group.inside for group in fraction.inside)
        if not (above and len(below) > 1 and above[0].text == below[0].text and above[0].text in ("d", "∂")):
            return None
        if below[0].text == "d" and below[1].kind != "letter":
            return None
        variable, is_operator = _bound_name(below[1:]), all(token.kind == "script" for token in above[1:])
        if variable and (len(above) == 1 or above[1].kind != "script"):
            body = self._rest() if is_operator else parse(above[1:])
            return self._postfix(Term("derivative", symbol(variable), symbol(variable), body))
        if is_operator:
            raise _Unreadable
        return self._postfix(opaque((fraction,)))

    def _norm(self, fence: Token) -> Term:
        below, above = self._scripts()
        if fence.text == "‖‖":
            term = Term("norm", parse(fence.inside), label(spelled(below)))
        elif len(sides := split(fence.inside, ",")) == 2:
            term = Term("inner", *map(parse, sides), label(spelled(below)))
        else:
            raise _Unreadable
        return self._postfix(_raised(term, above))


def _product_of(body: Term, bound: set[str], total: Callable[[Term], Term]) -> Term:
    """Last factors that lack the index may stand outside a product, and a second product does."""
    if body.op == "div" and body.args[1].op == "prod" and not bound & body.args[1].letters:
        return Term("div", total(body.args[0]), body.args[1])
    factors = terms.parts(body, "mul")
    end = max((at + 1 for at, factor in enumerate(factors) if bound & factor.letters), default=len(factors))
    outside = mul(total(mul(*factors[:end])), *factors[end:])
    return outside if any("prod" in factor.ops for factor in factors[end:]) else either("product", total(body), outside)


def _fenced(tokens: Tokens) -> Tokens:
    return (Token("fence", "()", 0, tokens),) if tokens else ()


def _atom(token: Token) -> Term:
    groups = [group.inside for group in token.inside]
    match token.kind, token.text:
        case "number", text:
            return number(text)
        case "sign", "∞":
            return terms.INFINITY
        case "command", "frac":
            return Term("div", *map(parse, groups))
        case "command", "binom":
            return function("binomial", *map(parse, groups))
        case "command", "sqrt":
            body = parse(groups[0])
            return Term("pow", body, Term("div", ONE, parse(groups[1]))) if groups[1] else function("sqrt", body)
        case "command", "hat" | "tilde" | "bar" | "dot":
            return opaque((token,))
        case "grid", "matrix":
            return _matrix(token) or opaque((token,))
        case "grid", "cases":
            return _cases(token) or opaque((token,))
        case "fence", "()" | "[]" | "{}":
            is_list = any(each.is_sign(*_NOT_A_TERM) for each in token.inside)
            return opaque((token,)) if is_list else _grouped(parse(token.inside), token.text)
        case "fence", "||" if [each.text for each in token.inside] == ["{}"]:  # The size of a set.
            return opaque((token,))
        case "fence", "||" | "⌊⌋" | "⌈⌉":
            return function({"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}[token.text], parse(token.inside))
    raise _Unreadable


def _grouped(term: Term, brackets: str) -> Term:
    """Around a short term, square brackets may take its integer part, and braces the rest."""
    if brackets == "()" or term.size > _LARGEST_ROUNDED or term.ops & {"opaque", "matrix"}:
        return term
    floor = function("floor", term)
    return either("integer part", term, floor if brackets == "[]" else add(term, neg(floor)))


def _rows(grid: Token) -> list[list[Tokens]]:
    rows = (tuple(token for token in row if not token.is_sign(" ")) for row in split(grid.inside, "\n"))
    return [split(row, "&") for row in rows if row]


def _matrix(grid: Token) -> Term | None:
    rows = [Term("row", *(parse(cell) if cell else terms.ZERO for cell in row)) for row in _rows(grid)]
    is_readable = len({len(row.args) for row in rows}) == 1 and not any(token.is_sign("…") for token in grid.inside)
    return Term("matrix", *rows) if is_readable else None


def _cases(grid: Token) -> Term | None:
    cases = []
    for row in _rows(grid):
        cells = [cell for cell in (_unpunctuated(cell) for cell in row) if cell]
        if len(cells) < 2:
            return None
        test = tuple(token for cell in cells[1:] for token in cell)
        is_rest = any(word in spelled(test).lower() for word in ("otherwise", "else"))
        holds = Term("and") if is_rest else condition(test[test[0].kind == "prose" :])
        if not holds:
            return None
        cases.append(Term("case", parse(cells[0]), holds))
    return Term("cases", *cases) if cases else None


def _unpunctuated(tokens: Tokens) -> Tokens:
    return tokens[:-1] if tokens and tokens[-1].is_sign(",", ".", ";") else tokens


def _indices(tokens: Tokens) -> list[Term]:
    """`ij` is two indices, and `out` is a label."""
    found: list[Term] = []
    for part in split(tokens, ",") if tokens else ():
        is_letters = all(token.kind == "letter" for token in part)
        if is_letters and (len(part) <= 2 or set(spelled(part)) <= set("ijklmnpqrst")):
            found += (symbol(token.text) for token in part)
        else:
            is_text = is_letters or all(token.kind in ("word", "sign", "prose") for token in part)
            found.append(label(spelled(part)) if is_text else terms.without_rare(parse(part)))
    return found


def _decorated(name: str, below: Tokens, above: Tokens, scripts: tuple[Term, ...] = ()) -> tuple[Term, Tokens]:
    """A symbol with the scripts that are part of its name, and what is left above it."""
    scripts += tuple(_indices(below))
    while above and above[0].is_sign(*_LETTER_MARKS) and (len(above) == 1 or above[0].text not in "+-"):
        name, above = f"{name}.{_LETTER_MARKS[above[0].text]}", above[1:]
    is_index = bool(above) and above[0].kind == "fence" and above[0].text in ("()", "[]")
    if is_index and spelled(above[1:]) in ("", "⊤", "T"):
        scripts, above = (*scripts, *(Term("upper", index) for index in _indices(above[0].inside))), above[1:]
    elif spelled(above) in ("0", "1") or any(token.is_sign(",") for token in above) or _is_label(above):
        scripts, above = (*scripts, *(Term("upper", index) for index in _indices(above))), ()
    return symbol(name, *scripts), above


def _is_label(above: Tokens) -> bool:
    return len(above) == 1 and above[0].kind == "word"


def _symbol_raised(base: Term, above: Tokens) -> Term:
    """A superscript of letters may number a layer or a step, and a prime may transpose."""
    if base.marks[-1:] == ["prime"] and not above:
        return either("prime", base, Term("transpose", symbol(base.name.removesuffix(".prime"), *base.args)))
    raised = _raised(base, above)
    if raised.op != "pow" or not raised.args[1].letters or not raised.args[1].ops <= {"symbol", "number", "add", "neg"}:
        return raised
    indexed = symbol(base.name, *base.args, Term("upper", raised.args[1]))
    return raised if raised.args[1].op == "neg" else either("superscript", raised, indexed)


def _raised(base: Term, above: Tokens) -> Term:
    match spelled(above):
        case "":
            return base
        case "⊤" | "'" | "*":
            return Term("transpose", base)
        case "T":
            return either("T", Term("transpose", base), Term("pow", base, symbol("T")))
        case "-⊤" | "-T":
            return Term("transpose", Term("pow", base, neg(ONE)))
    exponent = parse(above)
    return Term("call", symbol("raised", exponent), base) if exponent.op == "opaque" else Term("pow", base, exponent)


def _bindings(op: str, below: Tokens, above: Tokens) -> list[tuple[Term, Term]]:
    """What a sum or a maximum runs over. A `set` with no text is a range that the paper leaves unsaid."""
    signs = [token.text for token in below if token.is_sign(*words.RELATIONS)]
    sides = split(below, *words.RELATIONS)
    is_between = len(signs) == 2 and set(signs) <= {"≤"} and all(len(part) == 1 for part in split(sides[1], ","))
    is_measured = len(sides[0]) > 0 and sides[0][0].text in ("‖‖", "||") and not is_between  # As in `‖v‖ = 1`.
    names = [_bound_name(part) for part in split(sides[0][0].inside if is_measured else sides[is_between], ",")]
    if not all(names) or (len(signs) > 1 and not is_between and len(names) > 1):
        raise _Unreadable
    limits = None if is_measured else _limits(signs, sides, above, is_between)
    if op in ("max", "min") and is_between and limits and names[0] in "rst" and limits[1].op == "number":
        limits = None  # As in `0 ≤ t ≤ 1`, which is an interval.
    if limits and not any(limit.op == "opaque" or limit is terms.INFINITY for limit in limits):
        return [(symbol(name), Term("range", *limits)) for name in names]
    if signs and signs[0] in "<>≤≥" and sides[0][0].kind == "number":
        raise _Unreadable
    # The bound letter is left out of the set's text, so that renaming it changes nothing.
    text = (
        replace(t, kind="sign", text="•") if t.text in names else t
        for t in (*below[len(sides[0]) * (not is_measured) :], *above)
    )
    domain = Term("set", opaque(tuple(text)))
    return [(symbol(name), domain) for name in names]


def _bound_name(tokens: Tokens) -> str:
    if not tokens or tokens[0].kind != "letter" or not all(token.is_sign("'") for token in tokens[1:]):
        return ""
    return tokens[0].text + ".prime" * len(tokens[1:])


def _limits(signs: list[str], sides: list[Tokens], above: Tokens, is_between: bool) -> tuple[Term, Term] | None:
    if is_between:
        return (parse(sides[0]), parse(sides[2])) if sides[1][0].text in (*"ijklmnrst", "ell") else None
    if signs == ["="]:
        items = split(sides[1], ",")
        if above and len(items) == 1:
            return parse(sides[1]), parse(above)
        texts = list(map(spelled, items))
        successor = str(int(texts[0]) + 1) if texts[0].isdecimal() else f"{texts[0]}+1"
        return (parse(items[0]), parse(items[-1])) if "…" in texts[1:] and texts[1] in ("…", successor) else None
    if signs == ["∈"] and len(sides[1]) == 1 and sides[1][0].text == "[]":
        return ONE, parse(sides[1][0].inside)
    return (ONE, parse(above)) if above and not signs else None
