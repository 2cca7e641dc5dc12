"""Ackermann's reduction: each symbol, call and opaque part becomes an unknown, a function only of the bound indices.

A sum, maximum or integral over a set runs through any finite number of unknown points, and an expectation is the
average over any finite number of outcomes. So linearity and convexity hold, and nothing else is assumed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from lemmacheck.formats.latex.derivations.domains import INDICES, SIZES, VARIABLES, head, is_capital
from lemmacheck.formats.latex.derivations.rewriting import ATOMS, matches, normal
from lemmacheck.formats.latex.maths.spelling import spell
from lemmacheck.formats.latex.maths.terms import BINDERS, INFINITY, ONE, Term, add, label, mul, neg, substitute, symbol
from lemmacheck.formats.latex.maths.vocabulary import OF_MATRICES

_OUTCOME, _OUTCOMES = Term("index", name="omega"), "outcomes"
_RANDOM = VARIABLES | {"epsilon", "varepsilon", "zeta", "omega"}
_VECTOR_NORMS = {"": "", "2": "2", "1": "1", "∞": "inf", "F": "F", "op": "op", "max": "max"}
_NORMS = _VECTOR_NORMS | {"Fro": "F", "fro": "F", "Frob": "F", "HS": "F", "sp": "op", "2→2": "op", "ℓ_2": "2"}
_INDEX_OPS = frozenset({"symbol", "number", "add", "neg", "mul"})


@dataclass
class Abstraction:
    """Terms whose leaves are `unknown`, `index`, `eye` and numbers."""

    terms: list[Term]
    #: For each unknown's name, the first term that it stands for.
    origins: dict[str, Term] = field(default_factory=dict)
    #: Whether it is only a special case, so that a counterexample counts and a proof does not.
    is_special: bool = False


def abstract(terms: list[Term], with_entries: bool) -> Abstraction:
    """`with_entries` reads `x_i` as an entry of an `x` that stands in the terms too."""
    return _Abstractor(terms, with_entries).run()


def unknown(name: str, *indices: Term) -> Term:
    return Term("unknown", *indices, name=name)


@lru_cache(maxsize=1 << 16)
def unknown_names(term: Term) -> frozenset[str]:
    return frozenset({term.name} if term.op == "unknown" else ()).union(*map(unknown_names, term.args))


def may_have_entries(terms: list[Term]) -> bool:
    found = {atom for term in terms for atom, _ in _atoms(term, frozenset())}
    return any(_array_of(atom, found, bound) for term in terms for atom, bound in _atoms(term, frozenset()))


class _Abstractor:
    def __init__(self, terms: list[Term], with_entries: bool) -> None:
        binders = [part for term in terms for part in term.walk() if part.op in BINDERS]
        self._ranges = {part.args[0]: part.args[1] for part in binders if part.args[1].op == "range"}
        self._terms = [self._finite(term) for term in terms]
        found = [pair for term in self._terms for pair in _atoms(term, frozenset())]
        self._arrays = {atom for atom, _ in found} if with_entries else set()
        templates = dict.fromkeys(_template(atom, bound, count()) for atom, bound in found if atom.letters & bound)
        self._templates = sorted(templates, key=lambda template: -len(_holes(template)))
        self._has_matrices = any(_suggests_matrices(part) for term in terms for part in term.walk())
        self._eyes = count()
        self._result = Abstraction([])

    def run(self) -> Abstraction:
        terms = [self._term(term, frozenset()) for term in self._terms]
        means = {part.name for term in terms for part in term.walk() if part.op == "mean"}
        if means:
            fixed = {p.name for term in terms for p in term.walk(lambda p: p.op != "mean") if p.op == "unknown"}
            random = {name for name, origin in self._result.origins.items() if name not in fixed and is_random(origin)}
            self._result.origins[_OUTCOMES] = symbol("n")
            self._result.is_special |= len(means) > 1
            terms = [_averaged(term, random) for term in terms]
        self._result.terms = terms
        return self._result

    def _finite(self, term: Term) -> Term:
        if term.op in ATOMS:
            return term
        term = term.map(self._finite)
        if term.op not in BINDERS or (domain := term.args[1]).op == "range":
            return term
        bound, _, body = term.args
        is_explicit = all(atom is bound or bound.name not in atom.letters for atom, _ in _atoms(body, frozenset()))
        if term.op == "derivative":
            return term if is_explicit and bound.name in body.letters else Term("call", symbol("d"), term)
        if domain.op == "law" and not is_explicit:
            return Term("mean", body, name=f"_{spell(bound)}")
        if domain.op in ("interval", "law") and is_explicit:
            return term
        text = domain.args[0] if domain.op == "set" else Term("opaque", name=spell(domain))
        if not text.name and term.op != "integral":
            return Term(term.op, bound, self._ranges.get(bound) or Term("range", ONE, symbol("size")), body)
        size = Term("opaque", *text.args, name=f"size of {text.name}")
        point = Term("opaque", *text.args, bound, name=f"point of {text.name} □")
        total = Term(
            term.op.replace("integral", "sum"), bound, Term("range", ONE, size), substitute(body, {bound: point})
        )
        if term.op != "integral":
            return total
        volume = _volume(domain, text)
        return Term("div", total, size) if volume is ONE else mul(volume, Term("div", total, size))

    def _term(self, term: Term, bound: frozenset[str]) -> Term:
        if term.is_letter and term.name in bound:
            return Term("index", name=term.name)
        if term.op in BINDERS:
            variable, domain, body = term.args
            inner = bound | {variable.name}
            return Term(term.op, self._term(variable, inner), self._term(domain, bound), self._term(body, inner))
        if term.op in ATOMS:
            return self._atom(term, bound)
        if term.op == "function" and term.name == "abs" and "cal" in term.args[0].marks:
            return self._named(f"size of {spell(term.args[0])}", term)
        if term.op in ("norm", "inner"):
            return self._norm(term, bound)
        self._result.is_special |= term.name == "kronecker"
        return term.map(lambda arg: self._term(arg, bound))

    def _norm(self, term: Term, bound: frozenset[str]) -> Term:
        """A norm that is not known is read as a multiple of the Euclidean one."""
        operands, kind = [self._term(arg, bound) for arg in term.args[:-1]], term.args[-1].name
        if kind in _NORMS:
            return Term(term.op, *operands, label(_NORMS[kind]))
        self._result.is_special = True
        scale = self._named(f"scale of {kind}", symbol("c"))
        return mul(*[scale] * len(operands), Term(term.op, *operands, label("")))

    def _atom(self, term: Term, bound: frozenset[str]) -> Term:
        is_eye = term.op == "symbol" and term.stem in ("I", "Id") and not any(arg.op == "number" for arg in term.args)
        if (
            is_eye
            and set(term.marks) <= {"bf", "bb"}
            and (self._has_matrices or term.marks)
            and not term.letters & bound
        ):
            size = [self._term(arg, bound) for arg in term.args if len(term.args) == 1 and arg.is_letter]
            return Term("eye", *size, name=str(next(self._eyes)))
        term = normal(term)
        if found := _array_of(term, self._arrays, bound):
            return Term("entry", *(self._term(part, bound) for part in found))
        for template in self._templates:
            values: dict[Term, Term] = {}
            holes = _holes(template)
            if matches(template, term, frozenset(holes), values) and all(
                _is_index(values[hole], bound) for hole in holes
            ):
                name = spell(substitute(template, dict.fromkeys(holes, symbol("□"))))
                return self._named(name, term, *(self._term(values[hole], bound) for hole in holes))
        return self._named(spell(term), term, *(Term("index", name=name) for name in sorted(term.letters & bound)))

    def _named(self, name: str, origin: Term, *indices: Term) -> Term:
        self._result.origins.setdefault(name, origin)
        return unknown(name, *indices)


def _atoms(term: Term, bound: frozenset[str]) -> Iterator[tuple[Term, frozenset[str]]]:
    if term.op in ATOMS:
        if not (term.is_letter and term.name in bound):
            yield normal(term), bound
    elif term.op in BINDERS:
        yield from _atoms(term.args[1], bound)
        yield from _atoms(term.args[2], bound | {term.args[0].name})
    else:
        for arg in term.args:
            yield from _atoms(arg, bound)


def _template(term: Term, bound: frozenset[str], numbers: Iterator[int], is_script: bool = False) -> Term:
    """A hole for each index that moves."""
    if not term.letters & bound:
        return term
    if (term.is_letter or is_script) and _is_index(term, bound):
        return symbol(f"□{next(numbers)}")
    if term.op in BINDERS:
        bound = bound - {term.args[0].name}
    return Term(
        term.op, *(_template(arg, bound, numbers, term.op in ("symbol", "upper")) for arg in term.args), name=term.name
    )


def _holes(template: Term) -> list[Term]:
    return [part for part in template.walk() if part.op == "symbol" and part.name.startswith("□")]


def _is_index(term: Term, bound: frozenset[str]) -> bool:
    if term.op == "opaque":
        return term.name.startswith("point of")
    letters = {name.split(".")[0] for name in term.letters - bound}
    return term.ops <= _INDEX_OPS and letters <= INDICES | SIZES | set("KLMp")


def _array_of(atom: Term, arrays: set[Term], bound: frozenset[str]) -> list[Term] | None:
    """The array and the indices, if this may be an entry."""
    for width in (2, 1) if atom.op == "symbol" else ():
        indices = atom.args[-width:]
        is_running = len(indices) == width and all(index.is_letter and index.name in bound for index in indices)
        for name in (atom.name, f"{atom.name}.bf", f"{atom.name.upper()}.bf", atom.name.upper())[: 2 * width]:
            if is_running and (array := symbol(name, *atom.args[:-width])) in arrays:
                return [array, *indices]
    return None


def _volume(domain: Term, text: Term) -> Term:
    if domain.op == "interval" and not any(INFINITY in end.walk() for end in domain.args):
        return add(domain.args[1], neg(domain.args[0]))
    is_unit_cube = text.name in ("[0,1]", "[0,1]^□")
    return ONE if is_unit_cube else Term("chance", Term("opaque", *text.args, name=f"volume of {text.name}"))


def _suggests_matrices(term: Term) -> bool:
    is_inverse = term.op == "pow" and term.args[1] is neg(ONE)
    is_bold = term.op == "symbol" and "bf" in term.marks
    is_product = term.op == "mul" and sum(is_capital(head(arg).stem) for arg in term.args) > 1
    is_shift = term.op == "add" and any(a.stem == "I" and a.op == "symbol" for arg in term.args for a in arg.walk())
    is_product |= is_shift and any(is_capital(name.split(".")[0]) and name != "I" for name in term.letters)
    return is_inverse or is_bold or is_product or term.op in ("transpose", "norm") or term.name in OF_MATRICES


def is_random(origin: Term) -> bool:
    stem = head(origin).stem
    return origin.op != "symbol" or stem in _RANDOM or bool(origin.marks) or (is_capital(stem) and stem not in "CLNT")


def _averaged(term: Term, random: set[str]) -> Term:
    if term.op == "unknown" and term.name in random:
        return unknown(term.name, *term.args, _OUTCOME)
    if term.op == "range":
        return term
    term = term.map(lambda arg: _averaged(arg, random))
    if term.op != "mean":
        return term
    return Term("div", Term("sum", _OUTCOME, Term("range", ONE, unknown(_OUTCOMES)), term.args[0]), unknown(_OUTCOMES))
