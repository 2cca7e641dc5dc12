"""The fact index: the library's tagged facts and the claims that a proof uses, by tag and by the head of a term.

docs/internals/architecture.md has the tags. A used claim has those that its shape allows, and is tried first.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import Final, Literal, NamedTuple, TypeAlias, get_args

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import is_notion, kind
from lemmacheck.checkers.engine.schemes import Scheme, of_theorem, whole
from lemmacheck.checkers.engine.shapes import COMPARISONS, is_real_power, is_reciprocal
from lemmacheck.checkers.facts import catalogue
from lemmacheck.checkers.kernel import Theorem, library
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.preloading import preloadable
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ZERO, Term, floor, substitute, subterms

Tag: TypeAlias = Literal["rewrite", "sign", "monotone", "bound", "trigger", "closure", "value"]

_MAX_MATCHES: Final = 8
_SUBJECTS: Final = ("spectral_radius", "singular_value", "eigenvalue", "det", "inverse", "rank", "opnorm")
_PIECEWISE: Final = ("abs", "max", "min", "ite")
_ARITHMETIC: Final = ("add", "mul", "num", "var", "bound", "pi")


class Use(NamedTuple):
    """A scheme, and the term by which it is found."""

    pattern: Term
    scheme: Scheme

    def at(self, term: Term) -> Iterator[Assignment]:
        """As the fact writes it, and then as the normal form does."""
        forms = (form for form in dict.fromkeys([self.pattern, normal(self.pattern)]) if form.op == self.pattern.op)
        return (values for form in forms for values in matches(form, term, self.scheme.unknowns, {}))


def head(term: Term) -> str:
    """Reciprocals, roots and real powers have laws of their own."""
    if term.op == "pow":
        return (
            "power"
            if is_real_power(term)
            else "reciprocal"
            if is_reciprocal(term)
            else "root"
            if root_degree(term)
            else "pow"
        )
    return kind(term)


@cache
def subjects(term: Term) -> tuple[str, ...]:
    """The rare operators of a comparison."""
    present = {part.op for part in subterms(term)} if term.op in (*COMPARISONS, "not") else ()
    return tuple(op for op in _SUBJECTS if op in present)


def _keys(tag: Tag, term: Term) -> tuple[str, ...]:
    """A fact is filed under the first, and sought under all. Estimates pass through labels, and through any power."""
    if tag in ("bound", "monotone"):
        return (views.unlabelled(term).op,)
    return (*subjects(term), head(term)) if tag == "closure" else (head(term),)


def _is_pattern(term: Term, scheme: Scheme) -> bool:
    """Whether it has a shape to match, and settles all the unknowns."""
    return bool(term.args) and scheme.unknowns <= term.free


def _equated(scheme: Scheme) -> Iterator[Term]:
    if scheme.conclusion.op == "eq" and _is_pattern(left := scheme.conclusion.args[0], scheme):
        yield from [left] if left.op not in _ARITHMETIC else []


def _signed(scheme: Scheme) -> Iterator[Term]:
    """The t of `0 < t`, `0 <= t` or `floor(t) = t`."""
    if scheme.conclusion.op in COMPARISONS:
        left, right = scheme.conclusion.args
        if left is (floor(right) if scheme.conclusion.op == "eq" else ZERO) and _is_pattern(right, scheme):
            yield from [right] if right.op not in _ARITHMETIC else []


def is_upper_bound(scheme: Scheme) -> bool:
    return scheme.conclusion.op in COMPARISONS and _is_pattern(scheme.conclusion.args[0], scheme)


def _bounded(scheme: Scheme) -> Iterator[Term]:
    yield from scheme.conclusion.args[:1] if is_upper_bound(scheme) else ()


def moving_part(scheme: Scheme) -> tuple[Term, Term] | None:
    """x and y, where the conclusion is `F(x) <= F(y)`."""
    if scheme.conclusion.op == "le":
        left, right = scheme.conclusion.args
        for x, y in product(scheme.unknowns & left.free - right.free, scheme.unknowns - left.free):
            if left.args and x.sort == y.sort and substitute(left, {x: y}) is right:
                return x, y
    return None


def _increasing(scheme: Scheme) -> Iterator[Term]:
    yield from scheme.conclusion.args[:1] if moving_part(scheme) else ()


def _concluded(scheme: Scheme) -> Iterator[Term]:
    yield scheme.conclusion


@cache
def scalar_triggers(formula: Term) -> tuple[Term, ...]:
    """The outermost parts that arithmetic takes as variables."""
    if formula.op in (*_ARITHMETIC, *_PIECEWISE, *COMPARISONS, "and", "or", "not") or head(formula) == "pow":
        return tuple(dict.fromkeys(trigger for part in formula.args for trigger in scalar_triggers(part)))
    return (formula,) if formula.free else ()


def _is_scalar(scheme: Scheme) -> bool:
    is_compound = any(part.op in ("lam", "named") for part in subterms(scheme.conclusion))
    return not is_compound and all(unknown.sort in (REAL, INT) for unknown in scheme.unknowns)


def _triggering(scheme: Scheme) -> Iterator[Term]:
    """For a fact about numbers. Where f(x) will do, f(x + 1) is no trigger."""
    found = scalar_triggers(scheme.conclusion) if _is_scalar(scheme) else ()
    simple = [trigger for trigger in found if not any(arg.args for arg in trigger.args)]
    yield from simple if scheme.unknowns <= frozenset[Term]().union(*(t.free for t in simple)) else found


_PATTERNS: Final[dict[str, Callable[[Scheme], Iterable[Term]]]] = {
    "rewrite": _equated,
    "value": _equated,
    "sign": _signed,
    "bound": _bounded,
    "monotone": _increasing,
    "closure": _concluded,
    "trigger": _triggering,
}


def suits(tag: str, fact: Theorem) -> bool:
    """Whether the fact has a shape in which the tag can find a use for it."""
    if tag in ("rate", "mean"):
        return any(scheme.conclusion.op in ("le", "lt", "eq") for scheme in of_theorem(fact))
    if tag in ("trigger", "expand"):
        return any(part.free and part.args and part.op not in _ARITHMETIC for part in subterms(whole(fact).conclusion))
    return tag in _PATTERNS and any(any(_PATTERNS[tag](scheme)) for scheme in of_theorem(fact))


def _indexed(tag: Tag, theorems: Iterable[Theorem]) -> dict[str, list[Use]]:
    found: dict[str, list[Use]] = {}
    for theorem in theorems:
        for scheme in [whole(theorem)] if tag == "trigger" else of_theorem(theorem):
            for pattern in _PATTERNS[tag](scheme):
                found.setdefault(_keys(tag, pattern)[0], []).append(Use(pattern, scheme))
    return found


@preloadable
def load(name: str) -> dict[str, dict[str, list[Use]]]:
    return _uses(catalogue.theorem(name), facts.tags(name))


def _uses(theorem: Theorem, tags: Sequence[str]) -> dict[str, dict[str, list[Use]]]:
    """By tag and key."""
    found: dict[str, dict[str, list[Use]]] = {tag: _indexed(tag, [theorem]) for tag in get_args(Tag) if tag in tags}
    for read in (of_theorem, whole):  # Their caches are filled here, where it costs no work.
        read(theorem)
    # The closure of a notion is found by its label alone, or every comparison would be matched with its definition.
    notional = {key: [use for use in uses if is_notion(use.pattern)] for key, uses in found.get("closure", {}).items()}
    if any(notional.values()):
        found["closure"] = {key: uses for key, uses in notional.items() if uses}
    return found


def keys(name: str) -> dict[str, list[str]]:
    """By tag, from the fact's own text."""
    return {tag: sorted(uses) for tag, uses in _uses(facts.theorem(name), facts.tags(name)).items()}


@cache
def _catalogue() -> dict[str, dict[str, list[str]]]:
    """The keys of each tagged fact."""
    names = (name for name in library.sources() if facts.tags(name) and facts.available(name))
    return {name: entry.keys if (entry := catalogue.entry(name)) else keys(name) for name in names}


@cache
def tagged(tag: str) -> tuple[Theorem, ...]:
    names = [name for name in _catalogue() if tag in facts.tags(name)]
    for name in names:
        load(name)
    return tuple(map(catalogue.theorem, names))


@cache
def _of_library(tag: Tag, key: str) -> list[Use]:
    return [use for name, found in _catalogue().items() if key in found.get(tag, ()) for use in load(name)[tag][key]]


def build() -> None:
    """Once before workers are forked, and again whenever a lemma joins the library."""
    for cached in (_catalogue, tagged, _of_library):
        cached.cache_clear()
    _catalogue()


def _is_simplifying(use: Use) -> bool:
    """An equation of a user's is a rewrite only if it ends: its right side lacks the operator of its left."""
    return all(head(part) != head(use.pattern) for part in subterms(use.scheme.conclusion.args[1]))


def triggered(uses: Iterable[Use], term: Term) -> list[Theorem]:
    """The instances that the term triggers by itself."""
    alone = (use for use in uses if use.scheme.unknowns <= use.pattern.free)
    return [theorem for use in alone for values in islice(use.at(term), 1) for theorem in use.scheme.instance(values)]


class Index:
    def __init__(self, used: Sequence[Theorem]) -> None:
        self._own = cache(lambda tag: _indexed(tag, used))
        self.triggered = cache(lambda atom: triggered(self.of_library("trigger", atom), atom))

    def of_claim(self, tag: Tag, term: Term) -> list[Use]:
        uses = (use for key in _keys(tag, term) for use in self._own(tag).get(key, ()))
        return [use for use in uses if tag != "rewrite" or _is_simplifying(use)]

    def of_library(self, tag: Tag, term: Term) -> list[Use]:
        return [use for key in _keys(tag, term) for use in _of_library(tag, key)]

    def uses(self, tag: Tag, term: Term) -> list[Use]:
        """Those whose patterns have the term's head."""
        return [*self.of_claim(tag, term), *self.of_library(tag, term)]

    def instances(self, tag: Tag, term: Term) -> Iterator[tuple[Scheme, Assignment]]:
        """The schemes whose unknowns the term settles, with their values."""
        for use in self.uses(tag, term):
            complete = (values for values in use.at(term) if len(values) == len(use.scheme.unknowns))
            yield from ((use.scheme, values) for values in islice(complete, _MAX_MATCHES))
