"""Settles what is ambiguous in a formula, by the paper's habits. Each choice can be turned round."""

from collections.abc import Iterable

from lemmacheck.formats.latex.derivations.context import Surroundings
from lemmacheck.formats.latex.derivations.domains import INDICES, SIZES
from lemmacheck.formats.latex.maths.terms import Term, function, label, symbol

_ITERATES = frozenset([*"ghuvwxyz", "theta"])
_FUNCTIONS = frozenset([*"fg", "phi", "varphi", "psi", "ell"])

#: The kind of an `either`, and the symbol that it is about, if any.
Doubt = tuple[str, str]


class Resolver:
    """A doubt is settled in the same way wherever it arises."""

    def __init__(self, around: Surroundings, terms: Iterable[Term], turned: frozenset[Doubt] = frozenset()) -> None:
        self._around, self._turned = around, turned
        self._bare = {part for term in terms for part in _bare_symbols(term)}
        self._resolved: dict[Term, Term] = {}
        #: Those met so far whose other meaning is plausible too.
        self.doubts: dict[Doubt, None] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self._resolved:
            self._resolved[term] = self._resolve(term)
        return self._resolved[term]

    def _resolve(self, term: Term) -> Term:
        if term.op == "either":
            subject = _subject(term)
            is_usual, is_sure = self._preference(term, subject)
            doubt = (term.name, subject.name)
            if not is_sure:
                self.doubts[doubt] = None
            return self(term.args[is_usual == (not is_sure and doubt in self._turned)])
        term = term.map(self)
        if term.op == "call" and len(term.args) == 2 and (known := self._around.habits.functions.get(term.args[0])):
            return function(known, term.args[1])
        return term

    def _preference(self, term: Term, subject: Term) -> tuple[bool, bool]:
        """Whether the usual meaning is the likelier, and whether the other is out of the question."""
        habits = self._around.habits
        match term.name:
            case "call":
                declared = self._around.declarations(subject)[:1]
                is_applied = habits.applied[subject.name] > 0
                if subject in habits.functions or (declared and declared[0].is_function):
                    return True, True
                if any(script.name in ("max", "min") for script in subject.args) and subject not in self._bare:
                    return True, subject.stem in ("lambda", "sigma")
                if subject in self._bare:
                    return False, not is_applied
                if _has_plain_argument(term.args[0]):
                    return True, habits.applied[subject.name] > 1
                if subject.name in SIZES or declared:
                    return False, not is_applied
                is_function = is_applied or subject.stem in _FUNCTIONS or self._is_defined_function(subject)
                return is_function, habits.applied[subject.name] > 2 and subject.stem in _FUNCTIONS
            case "superscript":
                is_index = term.args[0].args[1].letters <= INDICES
                return not (is_index and subject.stem in _ITERATES), False
            case "T":
                return symbol("T") not in self._bare or term.args[0].args[0].marks[:1] == ["bf"], False
            case "prime":
                return not habits.primes_transpose, habits.primes_only_name
        return True, False

    def is_bare(self, term: Term) -> bool:
        return term in self._bare

    def _is_defined_function(self, subject: Term) -> bool:
        return any(fact.left.op == "call" for fact in self._around.definitions(subject.name))


def _has_plain_argument(term: Term) -> bool:
    """Nobody brackets a single symbol or number in order to multiply by it."""
    return any(part.op == "call" and part.args[1].op in ("symbol", "number") for part in _leftmost(term))


def _subject(doubt: Term) -> Term:
    if doubt.name not in ("call", "superscript"):
        return label("")
    return next((part for part in _leftmost(doubt.args[0]) if part.op == "symbol"), label(""))


def _leftmost(term: Term) -> list[Term]:
    """Skips what wraps a call, such as the subscript of its value."""
    if term.op == "call" and term.args[0].name in ("entry", "raised"):
        return _leftmost(term.args[1])
    return [term, *_leftmost(term.args[0])] if term.args else [term]


def _bare_symbols(term: Term) -> set[Term]:
    """Those that stand somewhere with no bracket after them."""
    found, seen, waiting = set(), set(), [term]
    while waiting:
        if (part := waiting.pop()) in seen:
            continue
        seen.add(part)
        if part.op == "symbol":
            found.add(part)
        elif part.op in ("either", "call"):
            waiting += part.args[:1] if part.op == "either" else part.args[1:]
        elif part.op != "opaque":
            waiting += part.args
    return found
