"""Regular languages. Patterns are always literal, so all but `accepts` is computed during lowering."""

from collections.abc import Callable, Hashable
from functools import cache, reduce
from typing import Final, NamedTuple, TypeAlias, TypeVar

from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    between,
    eq,
    floor,
    function,
    is_integer,
    ite,
    le,
    make,
    num,
    or_,
)
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.values import (
    Language,
    Mismatch,
    Value,
    describe,
    everywhere,
    literal_range,
    select,
)

_Node = TypeVar("_Node", bound=Hashable)
#: For each node, where each letter leads.
_Moves: TypeAlias = tuple[tuple[int, ...], ...]

_MAX_NODES: Final = 200_000
_MAX_NESTING: Final = 100
_OPERATORS: Final = "|*+?()"


class _Fragment(NamedTuple):
    """Whether it matches the empty word, and the places in the pattern where a match can begin and end."""

    optional: bool
    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()


class _Pattern:
    """Glushkov's automaton: its states are the places of the pattern's letters, and -1 before any."""

    def __init__(self, text: str, alphabet: str) -> None:
        self._text, self._alphabet, self._place = text, alphabet, 0
        self.follow: dict[int, set[int]] = {place: set() for place in range(-1, len(text))}
        whole = self._join(_Fragment(False, last=frozenset([-1])), self._alternatives(0))
        if self._place < len(text):
            raise self._error("closes no bracket")
        self.final = whole.last

    def _error(self, problem: str) -> Mismatch:
        hint = "a pattern has letters of the alphabet and | * + ? ( )"
        return Mismatch(f"character {self._place + 1} of the pattern {problem}", hint)

    def _takes(self, characters: str) -> str:
        found = self._text[self._place : self._place + 1]
        if not found or found not in characters:
            return ""
        self._place += 1
        return found

    def _join(self, a: _Fragment, b: _Fragment) -> _Fragment:
        for place in a.last:
            self.follow[place] |= b.first
        first, last = a.first | b.first if a.optional else a.first, a.last | b.last if b.optional else b.last
        return _Fragment(a.optional and b.optional, first, last)

    def _alternatives(self, depth: int) -> _Fragment:
        result = _Fragment(False)
        while True:
            word = _Fragment(True)
            while self._text[self._place : self._place + 1] not in ("", "|", ")"):
                word = self._join(word, self._repetition(depth))
            result = _Fragment(result.optional or word.optional, result.first | word.first, result.last | word.last)
            if not self._takes("|"):
                return result

    def _repetition(self, depth: int) -> _Fragment:
        if depth > _MAX_NESTING:
            raise self._error("is nested too deeply")
        if self._takes("("):
            result = self._alternatives(depth + 1)
            if not self._takes(")"):
                raise self._error("should close a bracket")
        elif self._takes(self._alphabet):
            result = _Fragment(False, frozenset([self._place - 1]), frozenset([self._place - 1]))
        else:
            raise self._error("repeats nothing" if self._text[self._place] in _OPERATORS else "is not in the alphabet")
        while operator := self._takes("*+?"):
            if operator != "?":
                self._join(result, result)
            result = result._replace(optional=result.optional or operator != "+")
        return result


def _explore(start: _Node, successors: Callable[[_Node], list[_Node]]) -> tuple[list[_Node], _Moves]:
    """All that can be reached, numbered from 0 in the order of a breadth-first search."""
    nodes, numbers, moves = [start], {start: 0}, []
    for node in nodes:
        following = successors(node)
        for successor in following:
            if numbers.setdefault(successor, len(nodes)) == len(nodes):
                nodes.append(successor)
        moves.append(tuple(numbers[successor] for successor in following))
        if len(nodes) > _MAX_NODES:
            raise Mismatch(f"this language needs more than {_MAX_NODES} states or monoid elements", "try a smaller one")
    return nodes, tuple(moves)


@cache
def _minimal_automaton(text: str, alphabet: str) -> Language:
    if not alphabet or len(set(alphabet)) < len(alphabet) or set(alphabet) & set(_OPERATORS):
        raise Mismatch("an alphabet lists one or more different letters, none of them | * + ? ( )", 'write "ab"')
    pattern = _Pattern(text, alphabet)

    def read(places: frozenset[int]) -> list[frozenset[int]]:
        return [frozenset(q for p in places for q in pattern.follow[p] if text[q] == letter) for letter in alphabet]

    subsets, moves = _explore(frozenset([-1]), read)
    accepts = [not subset.isdisjoint(pattern.final) for subset in subsets]
    # Moore's refinement. Each block is named by its first state.
    blocks, coarser = [accepts.index(accepting) for accepting in accepts], None
    while blocks != coarser:
        coarser, firsts = blocks, dict[tuple[int, ...], int]()
        blocks = [firsts.setdefault((coarser[q], *(coarser[r] for r in row)), q) for q, row in enumerate(moves)]
    states, merged = _explore(0, lambda q: [blocks[r] for r in moves[q]])
    return Language(merged, frozenset(k for k, q in enumerate(states) if accepts[q]))


@cache
def _monoid(language: Language) -> list[tuple[int, ...]]:
    """The syntactic monoid: the maps that words induce on the states of the minimal automaton."""
    letters = list(zip(*language.moves, strict=True))
    identity = tuple(range(len(language.moves)))
    return _explore(identity, lambda image: [tuple(letter[q] for q in image) for letter in letters])[0]


def _is_star_free(language: Language) -> bool:
    """Schützenberger: just if no word permutes states in a cycle."""

    def settles(image: tuple[int, ...]) -> bool:
        limit = image
        for _ in range(len(image).bit_length()):
            limit = tuple(limit[q] for q in limit)
        return all(image[q] == q for q in limit)

    return all(map(settles, _monoid(language)))


def _is_commutative(language: Language) -> bool:
    moves = language.moves
    return all(moves[row[a]][b] == moves[row[b]][a] for row in moves for a in range(len(row)) for b in range(a))


def _is_r_trivial(language: Language) -> bool:
    """Brzozowski and Fich: just if the only cycles of the minimal automaton are loops."""
    left = set(range(len(language.moves)))
    while sinks := {q for q in left if left.intersection(language.moves[q]) <= {q}}:
        left -= sinks
    return not left


def _language(value: Value) -> Language:
    if not isinstance(value, Language):
        raise Mismatch(f"expected a language, but this is {describe(value)}", 'write one as regex("(ab)*", "ab")')
    return value


def _accepts(context: Context, value: Value, word: Value) -> Term:
    language, letters = _language(value), context.array(word, 1)
    (length,), size = letters.shape, len(language.moves[0])
    context.require(
        everywhere((length,), lambda k: and_(is_integer(letters.entry(k)), between(1, letters.entry(k), size)))
    )

    def step(state: Term, k: Term) -> Term:
        letter = floor(letters.entry(k))
        return select(state, [select(letter, list(map(num, row))) for row in language.moves], first=0)

    if (positions := literal_range(ONE, length)) is not None:
        end = reduce(step, positions, ZERO)
    else:
        after = function([Arrow(INT, INT), INT], lambda before, k: ite(le(k, 0), 0, step(before(k - 1), k)))
        end = make("fix", after, data=0)(length)
    return or_(*(eq(end, state) for state in sorted(language.accepting)))


def _property(test: Callable[[Language], bool]) -> Callable[[Context, Value], Term]:
    return lambda context, value: TRUE if test(_language(value)) else FALSE


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "regex": lambda context, text, alphabet: _minimal_automaton(context.string(text), context.string(alphabet)),
    "monoid_size": lambda context, value: num(len(_monoid(_language(value)))),
    "accepts": _accepts,
}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {
    "star_free": _property(_is_star_free),
    "commutative": _property(_is_commutative),
    "r_trivial": _property(_is_r_trivial),
}
