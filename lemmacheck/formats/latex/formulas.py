"""A small grammar that turns LaTeX maths into the claim language. It declines whatever it does not know.

Every rule returns text that can stand as an operand. The claim printer later drops the needless parentheses.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from lemmacheck.formats.latex.symbols import GREEK, RELATIONS, tokens

MAX_TOKENS = 2000

_FUNCTIONS = {
    **{name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det", "erf", "rank")},
    **{name: name for name in ("relu", "softmax", "sigmoid", "softplus", "sign", "diag", "trace")},
} | {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "tr": "trace", "sgn": "sign"}
_BINDERS = frozenset({r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf"})
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_ENCLOSURES = {"|": ("|", "abs"), r"\lfloor": (r"\rfloor", "floor"), r"\lceil": (r"\rceil", "ceil")}
_ACCENTS = frozenset({r"\hat", r"\tilde", r"\bar"})
_NUMBER_SETS = {"R": "real", "Z": "int", "N": "nat"}
_USUAL_FUNCTIONS = frozenset({"f", "g", "h", "phi", "psi", "sigma", "ell"})
_USUAL_INDICES = frozenset("ijk")
_ENDS_FORMULA = frozenset({"", ",", ";", ".", r"\\", r"\forall", r"\text"})
_ENUMERATION = re.compile(r",?(?:\.\.|\\[lc]?dots)|,[0-9]+,")
_ENDS_PRODUCT = RELATIONS | _ENDS_FORMULA | {"+", "-", ")", "]", "}", r"\}", r"\rangle", r"\rfloor", r"\rceil", r"\in"}


class _Declined(Exception):
    pass


def chains(latex: str) -> list[list[str]]:
    """For each formula that can be read, its terms with the relations between them."""
    found = []
    for row in _rows(tokens(latex)):
        parser = _Parser(row)
        try:
            found.append(parser.chain())
            while parser.take(",") or parser.take(";"):
                found.append(parser.chain())
        except (_Declined, RecursionError):
            continue
    return found


def memberships(latex: str) -> dict[str, str]:
    r"""The domain of each name in a formula such as `x, y \in \mathbb{R}^n`."""
    found: dict[str, str] = {}
    for row in _rows(tokens(latex)):
        for start in [0, *(index + 1 for index, token in enumerate(row) if token == r"\forall")]:
            try:
                found |= _Parser(row[start:]).membership()
            except (_Declined, RecursionError):
                continue
    return found


def _rows(symbols: list[str]) -> list[list[str]]:
    breaks = [-1, *(index for index, token in enumerate(symbols) if token == r"\\"), len(symbols)]
    return [symbols[start + 1 : end] for start, end in pairwise(breaks) if end - start <= MAX_TOKENS]


def _is_letter(token: str) -> bool:
    return token in GREEK or (len(token) == 1 and token.isalpha())


class _Parser:
    def __init__(self, symbols: list[str]) -> None:
        self._symbols = symbols
        self._position = 0
        self._bar = ""  # The one that would close here.
        self._indices = set(_USUAL_INDICES)
        self._open_integrals = 0

    def chain(self) -> list[str]:
        parts = [self._sum()]
        while self._peek() in RELATIONS:
            parts += [self._next(), self._sum()]
        if len(parts) == 1 or self._peek() not in _ENDS_FORMULA or _ENUMERATION.match(self._ahead(0, 4)):
            raise _Declined
        # Text in the middle of a formula may be a factor of it.
        if self._peek() == r"\text" and not re.match(r"\{\(?(for|and|if|where|by|since|when)", self._ahead(1, 10)):
            raise _Declined
        return parts

    def membership(self) -> dict[str, str]:
        names = self._list(self._name)
        self._expect(r"\in")
        domain = self._domain()
        if self._peek() not in _ENDS_FORMULA:
            raise _Declined
        return dict.fromkeys(names, domain)

    def take(self, *wanted: str) -> bool:
        found = tuple(self._symbols[self._position : self._position + len(wanted)]) == wanted
        self._position += len(wanted) * found
        return found

    def _peek(self, ahead: int = 0) -> str:
        return self._ahead(ahead, 1)

    def _ahead(self, skipped: int, count: int) -> str:
        return "".join(self._symbols[self._position + skipped : self._position + skipped + count])

    def _next(self) -> str:
        if not (token := self._peek()):
            raise _Declined
        self._position += 1
        return token

    def _expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise _Declined

    def _take_script(self, mark: str, *inside: str) -> bool:
        return self.take(mark, *inside) or self.take(mark, "{", *inside, "}")

    def _list(self, read: Callable[[], str]) -> list[str]:
        items = [read()]
        while self.take(","):
            items.append(read())
        return items

    def _inside(self, closing: str, count: int | None = 1) -> str:
        outer, self._bar = self._bar, closing
        items = self._list(self._sum)
        self._expect(closing)
        self._bar = outer
        if count and len(items) != count:
            raise _Declined
        return ", ".join(items)

    def _sum(self) -> str:
        text = self._product()
        while self._peek() in ("+", "-"):
            text += f" {self._next()} {self._product()}"
        return f"({text})"

    def _product(self, stop_at_function: bool = False) -> str:
        text = "-" * self.take("-") + self._factor()
        divided = False
        while not self._product_ends() and not (stop_at_function and self._argument_ends()):
            operator = self._next() if self._peek() in ("*", "/") else ""
            if divided and not operator:  # 1/2x has two meanings.
                raise _Declined
            divided = operator == "/"
            text += f" {operator or ('@' if 'transpose(' in text else '*')} {self._factor()}"
        return f"({text})" if stop_at_function else text

    def _product_ends(self) -> bool:
        at_differential = self._open_integrals and self._ahead(0, 4).startswith(("d", r"\operatorname{d}"))
        return self._peek() in _ENDS_PRODUCT or self._peek() == self._bar or bool(at_differential)

    def _argument_ends(self) -> bool:
        if self._peek() == "/":  # So has log x / 2.
            raise _Declined
        return not _is_letter(self._peek())

    def _factor(self) -> str:
        text = self._atom()
        while True:
            if self._take_script("^", r"\top") or self._take_script("^", "T"):
                text = f"transpose({text})"
            elif self.take("^"):
                if self._ahead(0, 2) == "{(" and self._ahead(3, 2) == ")}":  # A layer or a derivative, not a power.
                    raise _Declined
                power = self._argument()
                text = f"exp({power})" if text == "e" else f"({text}^{power})"
            elif self.take("_"):
                text += self._index()
                if self._starts_call():  # One of a family of functions.
                    raise _Declined
            elif self.take("!"):
                text = f"factorial({text})"
            else:
                return text

    def _argument(self) -> str:
        """A group or one token, as after `^`."""
        if self.take("{"):
            return self._inside("}")
        return _Parser([self._next()])._atom()

    def _index(self) -> str:
        if not self.take("{"):
            return f"[{self._argument()}]"
        if self._peek() in self._indices and self._peek(1) in self._indices and self._peek(2) == "}":
            row, column, _ = self._next(), self._next(), self._next()
            return f"[{row}, {column}]"
        return f"[{self._inside('}', None)}]"

    def _atom(self) -> str:
        token = self._peek()
        if self._starts_name():
            return self._named()
        if re.fullmatch("[0-9]", token):
            return self._number()
        self._next()
        if token in _BRACKETS:
            return self._inside(_BRACKETS[token])
        if token in _ENCLOSURES:
            closing, function = _ENCLOSURES[token]
            return f"{function}({self._inside(closing)})"
        if token in _BINDERS:
            return self._binder(token[1:])
        match token:
            case r"\frac":
                return f"({self._argument()} / {self._argument()})"
            case r"\binom":
                return f"binomial({self._argument()}, {self._argument()})"
            case r"\sqrt":
                degree = self._inside("]") if self.take("[") else ""
                return f"({self._argument()}^(1 / {degree}))" if degree else f"sqrt({self._argument()})"
            case r"\|":
                return self._norm()
            case r"\langle":
                return "dot(" + self._inside(r"\rangle", 2) + ")"
            case r"\int":
                return self._integral()
            case r"\infty":
                return "inf"
            case r"\operatorname" | r"\text":
                return self._function(self._word())
        if token[1:] not in _FUNCTIONS:
            raise _Declined
        return self._function(token[1:])

    def _number(self) -> str:
        found = re.match(r"[0-9]+(?:\.[0-9]+)?", self._ahead(0, 100))
        assert found
        self._position += len(found[0])
        return found[0]

    def _starts_name(self) -> bool:
        """A font leaves braces around a name."""
        braced = re.match(r"\{(?:\\(?:hat|tilde|bar)\{\\?[A-Za-z]+\}|[A-Za-z])\}", self._ahead(0, 6))
        return _is_letter(self._peek()) or self._peek() in _ACCENTS or bool(braced)

    def _name(self) -> str:
        """With its accent, its primes, and any subscript that is a label rather than an index."""
        token = self._next()
        if token == "{":
            name = self._name()
            self._expect("}")
        elif token in _ACCENTS:
            name = f"{self._word()}_{token[1:]}"
        elif _is_letter(token):
            name = token.lstrip("\\")
        else:
            raise _Declined
        if self._take_script("^", "*") or self._take_script("^", r"\star"):
            name += "_star"
        if self._peek() == "_" and self._subscript_is_label():
            self._next()
            name += f"_{self._word()}"
        while self.take("'") or self._take_script("^", r"\prime"):
            name += "'"
        return name

    def _subscript_is_label(self) -> bool:
        start = self._position
        self._next()
        try:
            word = self._word()
        except _Declined:
            return False
        finally:
            self._position = start
        return not set(word) <= self._indices and word not in self._indices

    def _word(self) -> str:
        """A token or a group of letters and digits, in any font."""
        word, depth = "", 0
        while depth or not word:
            token = self._next()
            if token in ("{", "}"):
                depth += 1 if token == "{" else -1
            elif token.isalnum() or token in GREEK or token in (r"\max", r"\min"):
                word += token.lstrip("\\")
            elif token not in (r"\operatorname", r"\text"):
                raise _Declined
        return word

    def _named(self) -> str:
        name = self._name()
        if (self._starts_call() or re.split("[_']", name)[0] in _USUAL_FUNCTIONS) and self.take("("):
            return f"{name}({self._inside(')', None)})"
        return name

    def _starts_call(self) -> bool:
        """`u(x)` and `u(x + 1, y)` are calls, but `x(1 - x)` is a product."""
        depth, outermost = 0, set()
        for token in self._symbols[self._position :]:
            depth += (token in _BRACKETS) - (token in _BRACKETS.values())
            if depth <= 0:
                break
            if depth == 1:
                outermost.add(token)
        return self._peek() == "(" and ("," in outermost or not outermost & {"+", "-"})

    def _function(self, word: str) -> str:
        if word == "e":
            return word
        name = _FUNCTIONS.get(word.lower(), word)
        base = self._argument() if name == "log" and self.take("_") else ""
        power = self._argument() if self.take("^") else ""
        if "-" in power:  # An inverse, more likely than a reciprocal.
            raise _Declined
        if self.take("("):
            argument = self._inside(")", None)
        elif word.lower() not in _FUNCTIONS:
            raise _Declined
        elif self._peek() in _BRACKETS:
            argument = self._atom()
        else:
            argument = self._product(stop_at_function=True)
        call = f"({name}({argument}) / log({base}))" if base else f"{name}({argument})"
        return f"({call}^{power})" if power else call

    def _norm(self) -> str:
        inside = self._inside(r"\|")
        if self._take_script("_", "F"):
            return f"frobenius({inside})"
        if self._take_script("_", r"\operatorname", *"{op}") or self._take_script("_", *"op"):
            return f"opnorm({inside})"
        if self._take_script("_", "2") or not self.take("_"):
            return f"norm({inside})"
        return f"norm({inside}, {self._argument()})"

    def _binder(self, function: str) -> str:
        if function in ("max", "min") and self._peek() in ("(", r"\{"):
            closing = ")" if self._next() == "(" else r"\}"
            return f"{function}({self._inside(closing, None)})"
        self._expect("_")
        self._expect("{")
        if self._peek(1) == "<=" and self._peek(3) == "<=":
            low, _, name, _ = self._argument(), self._next(), self._name(), self._next()
            names, domain = [name], f"{low}..{self._inside('}')}"
        else:
            names = self._list(self._name)
            if self.take(r"\in"):
                domain = self._domain()
                self._expect("}")
            else:
                self._expect("=")
                low = self._inside("}")
                self._expect("^")
                domain = f"{low}..{self._argument()}"
        self._indices.update(names)
        return f"{function}({self._product()}{''.join(f' for {name} in {domain}' for name in names)})"

    def _integral(self) -> str:
        self._expect("_")
        low = self._argument()
        self._expect("^")
        high = self._argument()
        self._open_integrals += 1
        integrand = self._sum()
        self._open_integrals -= 1
        if not (self.take("d") or self.take(r"\operatorname", *"{d}")):
            raise _Declined
        return f"integral({integrand} for {self._name()} in {_interval('[', low, high, ']')})"

    def _domain(self) -> str:
        if self.take(r"\mathbb") and (letter := self._word()) in _NUMBER_SETS:
            domain = _NUMBER_SETS[letter]
        else:
            opening = self._next()
            if opening not in ("(", "["):
                raise _Declined
            low = self._sum()
            if opening == "[" and self.take("]"):
                return f"1..{low}"
            self._expect(",")
            domain = _interval(opening, low, self._sum(), self._next())
        if not self.take("^"):
            return domain
        if self._peek() == "{" and self._peek(2) == "*" and self._peek(4) == "}":
            _, rows, _, columns, _ = self._next(), self._argument(), self._next(), self._argument(), self._next()
            return f"{domain}^({rows}, {columns})"
        return f"{domain}^{self._argument()}"


def _interval(opening: str, low: str, high: str, closing: str) -> str:
    """An infinite end is open."""
    opening, low = ("(", "-inf") if low.strip("()") == "-inf" else (opening, low)
    high, closing = ("inf", ")") if high.strip("()") == "inf" else (high, closing)
    return f"{opening}{low}, {high}{closing}"
