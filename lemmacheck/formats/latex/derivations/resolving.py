"""Settles what is ambiguous in a formula, by the paper's habits. Each choice can be turned round."""

from collections.abc import Iterable
from copy import copy

from lemmacheck.formats.latex.derivations.context import Surroundings
from lemmacheck.formats.latex.derivations.domains import INDICES, SIZES
from lemmacheck.formats.latex.derivations.unknowns import is_random
from lemmacheck.formats.latex.maths.terms import BINDERS, IMAGINARY, RARE, Term, function, label, symbol
from lemmacheck.formats.latex.maths.vocabulary import SPECTRAL

_ITERATES = frozenset([*"ghuvwxyz", "theta"])
_FUNCTIONS = frozenset([*"fg", "phi", "varphi", "psi", "ell"])

#: The kind of an `either`, and the symbol that it is about, if any.
Doubt = tuple[str, str]


class Resolver:
    """A doubt is settled in the same way wherever it arises."""

    def __init__(self, around: Surroundings, terms: Iterable[Term], turned: frozenset[Doubt] = frozenset()) -> None:
        self._around, self._turned = around, turned
        terms = list(terms)
        self._bare = {part for term in terms for part in _bare_symbols(term)}
        self._has_unit = around.habits.has_complex_numbers and not any(map(_has_index_i, terms))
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
            if not is_sure and term.name not in RARE:
                self.doubts[doubt] = None
            return self(term.args[is_usual == (not is_sure and doubt in self._turned)])
        if term is symbol("i") and self._has_unit:
            return IMAGINARY
        if self._has_unit and (term.op == "opaque" or (term.op in ("symbol", *BINDERS) and _has_index_i(term))):
            return self._with_index(term)
        term = term.map(self)
        if term.op == "mean" and "|" not in term.name:
            return self._drawn(term)
        if term.op == "call" and len(term.args) == 2 and (extreme := _spectral(term.args[0])):
            return function(extreme, term.args[1])
        if term.op == "call" and len(term.args) == 2 and (known := self._around.habits.functions.get(term.args[0])):
            return function(known, term.args[1])
        return term

    def _with_index(self, term: Term) -> Term:
        """A fact from elsewhere may have i as an index, although the link does not."""
        inner = copy(self)
        inner._has_unit, inner._resolved = False, {}
        return inner(term)

    def _drawn(self, mean: Term) -> Term:
        """An expectation under a named law, if one symbol in it is drawn from that and no other may be random."""
        (body,) = mean.args
        symbols = [part for part in body.walk() if part.op in ("symbol", "opaque")]
        random = [part for part in symbols if part in self._around.context.draws or is_random(part)]
        if len(random) == 1 and random[0].is_letter and (law := self._around.law(random[0])):
            return Term("expectation", random[0], self(law), body)
        return mean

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


def _spectral(head: Term) -> str:
    """The name of `λ_max` and its kin."""
    name = "_".join([head.name, *(script.name for script in head.args)])
    return name if name in SPECTRAL else ""


def _has_index_i(term: Term) -> bool:
    bound = (part.args[0] for part in term.walk() if part.op in BINDERS)
    scripts = (script for part in term.walk() if part.op == "symbol" for script in part.args if script.op != "upper")
    return any("i" in part.letters for part in (*bound, *scripts))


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
