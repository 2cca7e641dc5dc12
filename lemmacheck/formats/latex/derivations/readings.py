"""A reading: a formula in which every unknown has a shape and a domain, so that it is true or false."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lemmacheck.formats.latex.derivations import domains
from lemmacheck.formats.latex.derivations.context import Surroundings
from lemmacheck.formats.latex.derivations.domains import Domain, constant, head, is_capital
from lemmacheck.formats.latex.derivations.shapes import SCALAR, Kind, Prior, Shapes, infer
from lemmacheck.formats.latex.derivations.unknowns import abstract, may_have_entries, unknown, unknown_names
from lemmacheck.formats.latex.maths.terms import IMAGINARY, ONE, Term, add, label, mul, neg, number, parts, symbol
from lemmacheck.formats.latex.maths.tokens import Tokens
from lemmacheck.formats.latex.maths.vocabulary import GREEK, OF_MATRICES

_ARRAY_OPS = frozenset({"transpose", "norm", "inner", "eye", "entry"})
_KINKS = ("relu", "abs", "sign")
_KINDS: tuple[Kind, ...] = ("scalar", "vector", "matrix")


@dataclass(frozen=True)
class Unknown:
    origin: Term
    domain: Domain
    #: Whether the paper gives the domain, as opposed to custom.
    is_declared: bool = False
    #: Whether it counts terms or entries, and so must be small in a sample.
    is_count: bool = False
    #: Whether the paper transposes it, so that it is not symmetric.
    is_transposed: bool = False
    is_symmetric: bool = False


@dataclass(frozen=True)
class Reading:
    claim: Term
    assumed: tuple[Term, ...]
    known: dict[str, Unknown]
    shapes: Shapes
    #: Whether it is only a special case of the formula, so that a counterexample counts and a proof does not.
    is_special: bool = False
    #: Whether arrays had to be read as scalars.
    is_flattened: bool = False

    def __getitem__(self, name: str) -> Unknown:
        """A size that only shape inference brought in is any size."""
        return self.known.get(name) or Unknown(Term("symbol", name="n"), domains.SIZE, is_count=True)

    @cached_property
    def one_sided(self) -> frozenset[str]:
        return self.only_on(0) | self.only_on(1)

    def only_on(self, side: int) -> frozenset[str]:
        """The number of points in an integral or an expectation is ours, and does not count."""
        names = unknown_names(self.claim.args[side]) - unknown_names(self.claim.args[1 - side])
        return frozenset(name for name in names if not name.startswith(("size of", "outcomes")))

    @property
    def has_arrays(self) -> bool:
        return any(kind != "scalar" for kind in self.shapes.kinds.values())

    def edited(self, claim: Term) -> "Reading | None":
        """None if its shapes do not fit."""
        shapes = Shapes([claim, *self.assumed], self.shapes.kinds, self.shapes.declared)
        return None if shapes.errors or shapes.conflict else replace(self, claim=claim, shapes=shapes)


def flattened(claim: Term, around: Surroundings) -> Reading | None:
    """With every size 1. What fails there fails, whatever the shapes and however the matrices commute."""
    return _reading([claim], around, with_entries=False, is_flattened=True)


def read(claim: Term, assumed: tuple[Term, ...], around: Surroundings) -> Iterator[Reading]:
    """The likeliest first."""
    for with_entries in (True, False) if may_have_entries([claim, *assumed]) else (False,):
        reading = _reading([claim, *assumed], around, with_entries)
        if not reading:
            continue
        yield reading
        if (frobenius := _with_frobenius(reading.claim, reading.shapes)) is not reading.claim:
            yield from filter(None, [reading.edited(frobenius)])
        sizes = [part for part in reading.claim.walk() if part.op == "unknown" and not part.args]
        for size in (
            [size for size in sizes if reading[size.name].domain == domains.SIZE][:2] if reading.has_arrays else ()
        ):
            if variant := reading.edited(reading.claim):
                variant.shapes.identify(size)
                yield replace(variant, known=reading.known | {size.name: replace(reading[size.name], is_count=True)})


def _with_frobenius(term: Term, shapes: Shapes) -> Term:
    """What some mean by the 2-norm of a matrix."""
    is_spectral = term.op == "norm" and term.args[1].name in ("", "2") and ONE not in shapes.of(term.args[0])
    term = term.map(lambda arg: _with_frobenius(arg, shapes)) if "norm" in term.ops else term
    return Term("norm", term.args[0], label("F")) if is_spectral else term


def _between_columns(term: Term, shapes: Shapes) -> tuple[Term, Term] | None:
    """The two halves of a product, if both are vectors, which no product of matrices joins."""
    halves = ((mul(*term.args[:k]), mul(*term.args[k:])) for k in range(1, len(term.args) * (term.op == "mul")))
    return next((pair for pair in halves if all(shapes.of(x)[1] is ONE is not shapes.of(x)[0] for x in pair)), None)


def _with_inner_products(term: Term, shapes: Shapes) -> Term:
    term = term.map(lambda arg: _with_inner_products(arg, shapes)) if "mul" in term.ops else term
    return Term("inner", *halves, label("")) if (halves := _between_columns(term, shapes)) else term


def _may_have_cross_product(terms: list[Term], shapes: Shapes, around: Surroundings) -> bool:
    """It is not read, and scalars are no special case of it. Terms do not keep the sign of a product."""
    products = (_between_columns(part, shapes) for term in terms for part in term.walk())
    is_in_space = any(halves and shapes.of(halves[0])[0] is number(3) for halves in products)
    return is_in_space and any(sign in around.context.text for sign in (r"\times", "×"))


def _has_sign(tokens: Tokens, sign: str) -> bool:
    return any(token.is_sign(sign) or _has_sign(token.inside, sign) for token in tokens)


def declared_shapes(claim: Term, around: Surroundings) -> tuple[Shapes, dict[str, Term]]:
    """Its shapes with all the sizes that the paper gives, and what each unknown stands for."""
    found = abstract([claim], with_entries=False)
    declared = {name: around.domain(origin) for name, origin in found.origins.items()}
    return _shapes(found.terms, found.origins, declared, set(), around), found.origins


def _reading(terms: list[Term], around: Surroundings, with_entries: bool, is_flattened: bool = False) -> Reading | None:
    found = abstract(terms, with_entries)
    terms, origins = found.terms, found.origins
    declared = {name: around.domain(origin) for name, origin in origins.items()}
    terms = _in_parts(terms, origins, declared)
    every = [part for term in terms for part in term.walk()]
    counts = {name for part in every if part.op == "range" for name in unknown_names(part)}
    counts |= {name for part in every if part.op == "unknown" for arg in part.args for name in unknown_names(arg)}
    counts |= {name for name in origins if name.startswith("size of")}
    counts |= {name for part in every if part.op == "eye" for name in unknown_names(part)}
    oddities = 0
    if not is_flattened:
        shapes = _shapes(terms, origins, declared, counts, around)
        if shapes.errors:
            if _may_have_cross_product(terms, shapes, around):
                return None
            if _has_sign(around.formula.passage.tokens, "·"):
                dotted = [_with_inner_products(term, shapes) for term in terms]
                if not (fitting := Shapes(dotted, shapes.kinds, shapes.declared)).errors:
                    terms, shapes = dotted, fitting
        oddities = shapes.oddities
        if shapes.conflict and not shapes.errors:
            shapes, oddities = Shapes(terms, shapes.kinds, {}), 1
        is_flattened = bool(shapes.errors or shapes.conflict)
    if is_flattened:
        shapes = Shapes(terms, dict.fromkeys(origins, "scalar"), {})
        if shapes.errors or shapes.conflict:
            return None
    for size in (size for sizes in shapes.declared.values() for size in sizes):
        counts |= unknown_names(size)
    positive, signed = _needed_positive(every), _under_kinks(every)
    known, diagonalised = {}, _with_eigenvalues(every)
    for name, origin in origins.items():
        is_array = shapes.kinds[name] != "scalar" and any(name in unknown_names(term) for term in terms)
        custom = Domain() if is_array else _customary(origin, name in positive, name in signed)
        domain = declared[name] or custom
        if name in counts:
            domain = replace(domain, shape=()).narrowed(domains.SIZE) if domain.is_integer else domains.SIZE
        elif not domain.low and (domain.shape is None or name in positive) and not is_array:
            domain = domain.narrowed(custom)
        is_transposed = origin in around.habits.transposed
        rows, columns = (
            shapes.of(next(part for part in every if part.name == name and part.op == "unknown"))
            if is_array
            else SCALAR
        )
        is_symmetric = rows is columns is not ONE and (head(origin) in around.habits.symmetric or name in diagonalised)
        known[name] = Unknown(origin, domain, bool(declared[name]), name in counts, is_transposed, is_symmetric)
    is_special = found.is_special or is_flattened or bool(oddities)
    return Reading(terms[0], tuple(terms[1:]), known, shapes, is_special, is_flattened)


def _in_parts(terms: list[Term], origins: dict[str, Term], declared: dict[str, Domain | None]) -> list[Term]:
    """A number that is declared complex becomes two real unknowns, which its conjugate shares."""
    values = {}
    for name in [name for name, domain in declared.items() if domain and domain.is_complex]:
        origin, halves = origins[name], [unknown(f"{part} {name}") for part in ("re", "im")]
        values[unknown(name)] = add(halves[0], mul(IMAGINARY, halves[1]))
        origins |= dict.fromkeys((part.name for part in halves), origin)
        declared |= dict.fromkeys((part.name for part in halves), Domain(shape=()))
        for other in (
            other for other, barred in origins.items() if barred is symbol(f"{origin.name}.bar", *origin.args)
        ):
            values[unknown(other)] = add(halves[0], neg(mul(IMAGINARY, halves[1])))

    def split(term: Term) -> Term:
        return values.get(term) or term.map(split)

    return list(map(split, terms)) if values else terms


def _with_eigenvalues(every: list[Term]) -> set[str]:
    """The summands of a matrix that has a largest or a least eigenvalue, which are taken to be symmetric."""
    waiting = [part.args[0] for part in every if part.op == "function" and part.name.startswith("lambda_")]
    for term in waiting:  # It grows as we go.
        is_scaled = term.op == "mul" and "transpose" not in term.ops
        waiting += term.args if term.op in ("add", "neg", "div", "pow", "let") or is_scaled else ()
    return {term.name for term in waiting if term.op == "unknown"}


def _shapes(
    terms: list[Term],
    origins: dict[str, Term],
    declared: dict[str, Domain | None],
    counts: set[str],
    around: Surroundings,
) -> Shapes:
    has_arrays = any(term.ops & _ARRAY_OPS or any(p.name in OF_MATRICES for p in term.walk()) for term in terms)
    priors: dict[str, Prior] = {}
    sizes: dict[str, tuple[Term, ...]] = {}
    letters = {name for domain in declared.values() if domain for size in domain.shape or () for name in size.letters}
    for name, origin in origins.items():
        domain = declared[name]
        is_size = name in counts or (origin.op == "symbol" and origin.name in letters)
        if is_size or origin.op == "chance" or name.startswith(("size of", "scale of", "outcomes")):
            priors[name] = {"scalar": 0}
        elif domain and domain.shape is not None:
            shape = tuple(map(_size, domain.shape))
            while ONE in shape[-1:]:
                shape = shape[:-1]
            priors[name], sizes[name] = {_KINDS[len(shape)]: 0}, shape
        else:
            priors[name] = (
                {"scalar": 0} if domain and (domain.low or domain.high) else _prior(origin, has_arrays, around)
            )
    return infer(terms, priors, sizes)


@lru_cache(maxsize=1024)
def _size(size: Term) -> Term:
    return abstract([size], with_entries=False).terms[0]


def _prior(origin: Term, has_arrays: bool, around: Surroundings) -> Prior:
    named = head(origin)
    stem = named.stem
    if stem.startswith("∇"):
        return {"scalar": 2, "vector": "2" in stem[:3], "matrix": "2" not in stem[:3]}
    is_slice = any(arg.name == ":" for arg in named.args)
    is_array = is_slice or "bf" in named.marks or origin in around.habits.transposed
    if is_capital(stem) and not is_slice:
        is_likely = is_array or (has_arrays and origin.op == "symbol" and stem not in domains.CONSTANTS)
        return {"scalar": 0.4 * is_likely + is_array, "vector": 0.6, "matrix": 0.3}
    is_parameter = stem in domains.SIZES or (stem in GREEK and stem not in domains.VARIABLES)
    return {"scalar": 1.4 * is_array, "vector": 0.3 + 0.6 * is_parameter, "matrix": 1.0 + is_parameter}


def _customary(origin: Term, must_be_positive: bool, is_under_kink: bool) -> Domain:
    if origin.op == "chance":
        return domains.POSITIVE if must_be_positive else domains.NON_NEGATIVE
    if origin.op == "symbol" and origin.stem in domains.SIZES and not is_under_kink:
        return domains.SIZE if not origin.args or origin.stem in "dnN" else domains.POSITIVE
    is_signed = origin.op != "symbol" or origin.stem in domains.VARIABLES or is_under_kink
    return Domain() if is_signed and not must_be_positive else domains.POSITIVE


def _needed_positive(every: list[Term]) -> set[str]:
    """Factors of what is divided by, or stands under a root or a logarithm."""
    waiting = [part.args[1] for part in every if part.op == "div"]
    waiting += (part.args[0] for part in every if part.op == "function" and part.name in ("sqrt", "log"))
    powers = ((part.args[0], constant(part.args[1])) for part in every if part.op == "pow")
    waiting += (base for base, exponent in powers if exponent is None or exponent < 0 or exponent.denominator > 1)
    found = set()
    for term in waiting:  # It grows as we go.
        if term.op == "unknown":
            found.add(term.name)
        elif term.op in ("mul", "div", "let", "sum") or (term.op == "add" and "neg" not in term.ops):
            waiting += term.args
    return found


def _under_kinks(every: list[Term]) -> set[str]:
    """What stands first in an absolute value, a ReLU or a case's condition is there because its sign is open."""
    operands = [part.args[0] for part in every if part.op == "function" and part.name in _KINKS]
    operands += (side for part in every if part.op == "case" for side in part.args[1].args[:1])
    return {first.name for operand in operands if (first := parts(operand, "add")[0]).op == "unknown"}
