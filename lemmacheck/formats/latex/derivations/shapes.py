"""Shape inference: which unknowns are vectors and matrices, by local search, and their sizes, by unification."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypeVar

from lemmacheck.formats.latex.derivations.domains import constant
from lemmacheck.formats.latex.derivations.unknowns import unknown
from lemmacheck.formats.latex.maths.terms import BINDERS, ONE, ZERO, Term, number
from lemmacheck.formats.latex.maths.vocabulary import OF_MATRICES

Kind = Literal["scalar", "vector", "matrix"]
#: Rows and columns. A vector is a column.
Shape = tuple[Term, Term]
SCALAR: Shape = (ONE, ONE)
#: What it costs to give an unknown each kind that it may have.
Prior = Mapping[Kind, float]

_ERROR, _ODDITY = 4.0, 1.5
_ENTRYWISE = frozenset({"relu", "sigmoid", "tanh", "sign", "softplus"})
_Item = TypeVar("_Item")


def multiplied(items: Iterable[_Item], times: Callable[[_Item, _Item], _Item | None]) -> list[_Item]:
    """Shift and reduce, so that `A xᵀ y` is `A (xᵀ y)`. More than one item is left if the shapes do not fit."""
    stack: list[_Item] = []
    for item in items:
        stack.append(item)
        while len(stack) > 1 and (product := times(stack[-2], stack[-1])) is not None:
            stack[-2:] = [product]
    return stack


class Shapes:
    """`declared` has the sizes that the paper gives. Any other size is an unknown of its own."""

    def __init__(
        self, terms: Iterable[Term], kinds: Mapping[str, Kind], declared: Mapping[str, tuple[Term, ...]]
    ) -> None:
        self.kinds, self.declared = kinds, declared
        self.errors = 0
        #: Array notation on scalars, and likely arrays that are taken for scalars.
        self.oddities = 0
        #: Two declared sizes that had to be equal, and the term that demands it.
        self.conflict: tuple[Term, Term, Term] | None = None
        self._equal: dict[Term, Term] = {}
        self._shapes: dict[Term, Shape] = {}
        self._limits: dict[Term, Term] = {}
        self._has_arrays = any(kind != "scalar" for kind in kinds.values())
        for term in terms:
            self.of(term)
        matrices = (self.of(term)[0] for term in self._shapes if term.op == "unknown" and ONE not in self.of(term))
        if size := next(matrices, None):  # An identity that meets no matrix, as in `tr(I)`, is as large as the first.
            taken = {side for term in self._shapes if term.op == "unknown" for side in self.of(term)}
            loose = {self.of(term)[0] for term in self._shapes if term.op == "eye"} - taken
            self._equal |= dict.fromkeys(filter(_is_free, loose), size)

    def of(self, term: Term) -> Shape:
        if term not in self._shapes:
            self._shapes[term] = self._infer(term)
        rows, columns = self._shapes[term]
        return self._find(rows), self._find(columns)

    def identify(self, size: Term) -> None:
        """Makes this every size that is still free."""
        for free in {side for term in self._shapes for side in self.of(term) if _is_free(side)}:
            self._equal[free] = size

    def _find(self, size: Term) -> Term:
        while size in self._equal:
            size = self._equal[size]
        return size

    def _unify(self, first: Term, second: Term, at: Term) -> None:
        first, second = self._find(first), self._find(second)
        if first is second:
            return
        if ONE in (first, second):
            self.errors += 1
        elif _is_free(first) or _is_free(second):
            self._equal[first if _is_free(first) else second] = second if _is_free(first) else first
        else:
            self.conflict = self.conflict or (first, second, at)

    def _common(self, terms: Iterable[Term], at: Term) -> Shape:
        first, *others = [self.of(term) for term in terms if term is not ZERO] or [SCALAR]
        for rows, columns in others:
            self._unify(first[0], rows, at)
            self._unify(first[1], columns, at)
        return first

    def _scalars(self, terms: Iterable[Term]) -> Shape:
        shapes = [self.of(term) for term in terms]
        self.errors += sum(shape != SCALAR for shape in shapes)
        return SCALAR

    def _array(self, term: Term) -> Shape:
        shape = self.of(term)
        self.oddities += shape == SCALAR
        return shape

    def _infer(self, term: Term) -> Shape:
        args = term.args
        match term.op:
            case "unknown":
                self._scalars(args)
                rank = ("scalar", "vector", "matrix").index(self.kinds.get(term.name, "scalar"))
                sizes = self.declared.get(term.name) or [_free(term.name, axis) for axis in ("rows", "columns")]
                return sizes[0] if rank else ONE, sizes[-1] if rank == 2 else ONE
            case "eye":
                size = args[0] if args else _free(term.name, "rows")
                return (size, size) if self._has_arrays else SCALAR
            case "add" | "neg" | "let":
                return self._common(args, term)
            case "compare":
                shape = self._common(args, term)
                self.errors += term.name != "=" and shape != SCALAR
                return SCALAR
            case "mul":
                *unfit, product = multiplied(map(self.of, args), lambda left, right: self._times(left, right, term))
                self.errors += len(unfit)
                return product
            case "div":
                self._scalars(args[1:])
                return self.of(args[0])
            case "pow":
                self._scalars(args[1:])
                self._unify(*self.of(args[0]), term)
                exponent = constant(args[1])
                self.errors += self.of(args[0]) != SCALAR and (
                    exponent is None or exponent.denominator > 1 or abs(exponent) > 4
                )
                return self.of(args[0])
            case "transpose":
                return self._array(args[0])[::-1]
            case "norm" | "inner":
                self._common(args[:-1], term)
                is_matrix = ONE not in self._array(args[0])
                self.oddities += args[-1].name in ("F", "op") and not is_matrix
                return SCALAR
            case "entry":
                rows, columns = self.of(args[0])
                self.errors += (rows is ONE) + ((columns is ONE) != (len(args) == 2))
                for size, index in zip((rows, columns), args[1:], strict=False):
                    self._unify(size, self._limits.get(index, size), term)
                return SCALAR
            case "function":
                return self._function(term)
            case "matrix":
                self._scalars(cell for row in args for cell in row.args)
                return number(len(args)), number(len(args[0].args))
            case "cases":
                self._scalars(case.args[1] for case in args)
                return self._common((case.args[0] for case in args), term)
            case op if op in BINDERS:
                self._scalars(args[1:2])
                self._limits[args[0]] = args[1].args[-1] if args[1].op == "range" else ONE
                return self.of(args[2]) if op == "sum" else self._scalars(args[2:])
        return self._scalars(args)

    def _times(self, left: Shape, right: Shape, at: Term) -> Shape | None:
        if SCALAR in (left, right):
            return right if left == SCALAR else left
        if (left[1] is ONE) != (right[0] is ONE):
            return None
        self._unify(left[1], right[0], at)
        return left[0], right[1]

    def _function(self, term: Term) -> Shape:
        if term.name in ("sigma_max", "sigma_min"):
            self._array(term.args[0])
            return SCALAR
        if term.name in OF_MATRICES:
            self._unify(*self._array(term.args[0]), term)
            return SCALAR
        if term.name in _ENTRYWISE or term.name == "hadamard":
            return self._common(term.args, term)
        return self._scalars(term.args)


def infer(terms: list[Term], priors: Mapping[str, Prior], declared: Mapping[str, tuple[Term, ...]]) -> Shapes:
    """Starts from what norms and transposes suggest, and changes one kind at a time while that helps."""
    likeliest = {name: min(prior, key=prior.__getitem__) for name, prior in priors.items()}
    kinds = dict(likeliest)
    for part in (part for term in terms for part in term.walk()):
        if part.op in ("norm", "inner", "transpose") or part.name in OF_MATRICES or part.op == "entry":
            for operand in part.args[: 2 if part.op == "inner" else 1]:
                _expect_array(operand, kinds, priors)

    def cost(shapes: Shapes) -> float:
        return _ERROR * shapes.errors + _ODDITY * shapes.oddities + sum(priors[n][k] for n, k in shapes.kinds.items())

    best = Shapes(terms, kinds, declared)
    while best.errors or best.oddities:
        changes = ({name: kind} for name, prior in priors.items() for kind in prior if kind != best.kinds[name])
        rival = min((Shapes(terms, {**best.kinds, **change}, declared) for change in changes), key=cost, default=best)
        if cost(rival) >= cost(best):
            break
        best = rival
    best.oddities += sum(best.kinds[name] == "scalar" != kind for name, kind in likeliest.items())
    return best


def _expect_array(term: Term, kinds: dict[str, Kind], priors: Mapping[str, Prior]) -> None:
    if term.op == "unknown" and kinds[term.name] == "scalar":
        prior = priors[term.name]
        kinds[term.name] = min(prior, key=lambda kind: prior[kind] + 100 * (kind == "scalar"))
    elif term.op == "mul":
        if all(kinds[part.name] == "scalar" for part in term.walk() if part.op == "unknown"):
            _expect_array(term.args[-1], kinds, priors)
    elif term.op in ("add", "neg", "let", "div", "sum", "pow") or term.name in _ENTRYWISE:
        for arg in {"div": term.args[:1], "pow": term.args[:1], "sum": term.args[2:]}.get(term.op, term.args):
            _expect_array(arg, kinds, priors)


def _free(name: str, axis: str) -> Term:
    return unknown(f"{axis} of {name}")


def _is_free(size: Term) -> bool:
    return size.op == "unknown" and size.name.startswith(("rows of ", "columns of "))
