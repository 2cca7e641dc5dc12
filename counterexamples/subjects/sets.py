"""Sets, and functions on cubes of small dimension: families whose round parameters are fitted by evolution.

Grids judge the candidates (functions/quadrature.py), and the provers then confirm the best.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import islice, product
from typing import TYPE_CHECKING, Final, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.spaces.magnitudes import is_spatial, outermost
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import MEASURE, REAL
from lemmacheck.claims.core.terms import TRUE, Term, and_, conjuncts, fresh, lt, mul, num, substitute, subterms
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.function_spaces import supremum
from lemmacheck.claims.lowering.set_kinds import Subsets
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.lowering.values import Value, shape_of
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.counterexamples.functions.quadrature import Beyond, value
from lemmacheck.counterexamples.numeric.templates import Instance, Template

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Counterexample, Search

#: From the simplest on.
_TEXTS: Final = "0 1 2 1/2 -1 4 1/4 3 1/8 3/4 8 1/3 3/2 -2 1/16 -1/2 16 1/32 1/1000 1/1000000"
_NUMBERS: Final = tuple(map(Fraction, _TEXTS.split()))
_TINY: Final = 3
_FLOATS: Final = np.array(_NUMBERS, float)
#: In `{u}`, the first entry of the argument, `{s}`, the sum of its entries, and `{r}`, its length.
_FUNCTIONS: Final = (
    "a*{s} + b",
    "a*indicator({u} <= c)",
    "a*min(relu({u}), c)",
    "a*sqrt(abs({u}))",
    "a*relu(1 - abs({u} - b)/c)",
    "a*abs({u} - c) + b",
    "a*{u}^2 + b",
    "a*{r}",
    "a*indicator(c <= {u} <= b)",
)
_REGULAR: Final = ("holder", "lipschitz", "continuous", "uniformly_continuous")
_SLABS: Final = ("{u} <= c", "c <= {u} <= b")
_PARAMETERS: Final = frozenset({"a", "b", "c", "k"})
_BATCH: Final = 300
#: By effort: how many families are fitted, and for how many generations.
_WORK: Final = ((8, 5), (40, 7), (120, 10))
#: A conclusion must fail by this margin, since a grid errs.
_CLEAR: Final = 0.02
_MOST_INTEGERS: Final = 4
#: With so many seconds left, a witness gets more than the least effort at once.
_ENOUGH: Final = 0.4

_FITTED: Final[WeakKeyDictionary[Search, dict[str, dict[str, str] | None]]] = WeakKeyDictionary()


class _Choice(NamedTuple):
    """Which family of functions, and whether sets are lists of points or slabs."""

    number: int
    is_listed: bool


def _shape(domain: sets.Set, sizes: Mapping[str, int]) -> list[str] | None:
    """None unless its members are numbers or arrays of a plain size."""
    hull = sets.unrestricted(domain)
    if isinstance(hull, sets.Arrays) and all(size.op == "num" or size.data in sizes for size in hull.shape):
        return [str(sizes.get(size.data, size.data)) for size in hull.shape]
    return [] if isinstance(hull, sets.Interval | sets.Finite) else None


def _filled(entry: str, shape: list[str]) -> str:
    for size in reversed(shape):
        entry = f"[{', '.join([entry] * int(size))}]"
    return entry


def _in_point(formula: str, shape: list[str], name: str = "x") -> str:
    first = f"{name}[{', '.join('1' * len(shape))}]" if shape else name
    length = ("abs", "norm", "frobenius")[min(len(shape), 2)]
    if set(shape) == {"1"}:
        return formula.format(u=first, s=first, r=f"abs({first})")
    return formula.format(u=first, s=f"sum({name})" if shape else name, r=f"{length}({name})")


def _member(
    domain: sets.Set, written: syntax.Domain | None, choice: _Choice, sizes: Mapping[str, int], depth: int = 0
) -> str | None:
    """A term for a member of the domain, in the parameters."""
    match sets.unrestricted(domain):
        case Subsets(base=base) if (shape := _shape(base, sizes)) is not None:
            if choice.is_listed:
                return f"{{{', '.join(_filled(x, shape) for x in 'abc'[: 2 + choice.number % 2])}}}"
            call = written.set if isinstance(written, syntax.Members) else None
            whole = (
                show(syntax.as_domain(call.arguments[0])) if isinstance(call, syntax.Call) and call.arguments else ""
            )
            return whole and f"{{z in {whole}: {_in_point(_SLABS[choice.number // 2 % 2], shape, 'z')}}}"
        case Subsets():
            return "{x => a, x => b}" if choice.number % 2 else "{x => a, x => b, x => c}"
        case sets.Functions(source=source, target=target) if (shape := _shape(source, sizes)) is not None:
            name = "xyw"[depth % 3]
            if (result := _shape(target, sizes)) is not None:
                body = _in_point(_FUNCTIONS[choice.number], shape, name)
                return f"{name} => {_filled(body, result)}"
            if isinstance(target, sets.Truths):
                return f"{name} => {_in_point(_SLABS[choice.number % 2], shape, name)}"
            inner = _member(
                target, written.target if isinstance(written, syntax.Arrow) else None, choice, sizes, depth + 1
            )
            if inner and isinstance(hull := sets.unrestricted(target), sets.Functions) and hull.target.sort == REAL:
                inner += f" + k*{_in_point('{s}', shape, name)}"
            return inner and f"{name} => {inner}"
    return None


def _families(statement: Statement) -> Iterator[dict[str, Template]]:
    """Small integers, and one kind of function and of set for all the names."""
    written = {s.node.name: s.node.domain for s in statement.stages if isinstance(s.node, syntax.Binding)}
    hulls = {name: sets.unrestricted(given.domain) for name, given in statement.givens.items()}
    least = {
        name: int(h.low.data) if h.low and h.low.op == "num" else 1
        for name, h in hulls.items()
        if isinstance(h, sets.Range)
    }
    others = [name for name, hull in hulls.items() if _shape(hull, least) is None]
    is_counted = not any(part.op in MEASURE for part in subterms(statement.proved()))
    steps = product(range(3), repeat=min(len(least), _MOST_INTEGERS))
    # A grid cannot tell a jump from a steep rise.
    is_regular = any(kind(part) in _REGULAR for part in conjuncts(statement.hypothesis))
    choices = [k for k, formula in enumerate(_FUNCTIONS) if not (is_regular and "indicator" in formula)]
    options = product(steps, choices if others else [0])
    for step, choice in sorted(
        options, key=lambda option: 3 * max(option[0], default=0) + sum(option[0]) / 2 + option[1]
    ):
        sizes = {name: n + k for (name, n), k in zip(least.items(), (*step, *[0] * len(least)), strict=False)}
        texts = {
            name: _member(hulls[name], written[name], _Choice(choice, is_counted != (choice % 5 == 4)), sizes)
            for name in others
        }
        if not all(texts.values()):
            return
        with suppress(InputError):  # An array of size 0 has no text.
            own = {
                name: Template(text, dict.fromkeys(sorted(free_names(parse_expression(text)) & _PARAMETERS), "real"))
                for name, text in texts.items()
                if text
            }
            yield {name: Template(str(size)) for name, size in sizes.items()} | own


def _scores(statement: Statement, variables: list[Term], picks: Array) -> Array:
    """Positive for a counterexample. Otherwise, the nearer to one, the higher."""
    values = dict(zip(variables, _FLOATS[picks], strict=True)) | {fresh(): np.zeros(picks.shape[1])}
    needed = [
        part for s in statement.stages for part in conjuncts(and_(s.defined, s.formula if s.role != "show" else TRUE))
    ]
    missed = sum(
        (np.where((margin := value(part, values)) < 0, margin - 0.05, 0) for part in needed), np.zeros(picks.shape[1])
    )
    fails = -value(statement.conclusion, values)
    if not any(part.op in ("integral", "sup", "forall", "exists") for part in subterms(statement.conclusion)):
        fails = np.where(fails > 0, fails + _CLEAR, fails)
    scores: Array = np.where(missed < 0, 2 * missed + np.minimum(fails - _CLEAR, 0), fails - _CLEAR)
    return np.where(np.isnan(scores), -np.inf, scores)


@cache
def _least(hypothesis: Term) -> tuple[Term, Term] | None:
    """A name that the hypothesis makes a bound or a constant of proportion, and the least value that it may have."""
    *_, scheme = of_hypothesis(hypothesis) or [None]
    if not scheme or scheme.conclusion.op != "le" or any(x.sort != REAL for x in scheme.unknowns):
        return None
    (small, large), point = scheme.conclusion.args, [x for _, x in scheme.quantifiers]
    name, *others = large.args if large.op == "mul" else [large]
    if name.op != "var" or name in small.free | scheme.unknowns or not (point or outermost(small)):
        return None
    guard, ratio = and_(*scheme.guards, lt(0, mul(*others))), small / mul(*others)
    return name, supremum("sup_norm", point, guard, ratio).term if point else ratio


def _tightened(statement: Statement, variables: list[Term], picks: Array) -> Array:
    """A name that is assumed to bound something is best the least that does."""
    for name, least in filter(None, map(_least, conjuncts(statement.hypothesis))):
        fits = (_FLOATS[:, None] > 0) & (
            _FLOATS[:, None] + 1e-9 >= value(least, dict(zip(variables, _FLOATS[picks], strict=True)))
        )
        picks[variables.index(name)] = np.argmin(np.where(fits, _FLOATS[:, None], np.inf), axis=0)
    return picks


def _simplest(statement: Statement, variables: list[Term], best: Array) -> Array:
    """Greedy shrinking: one number at a time gives way to a simpler one."""
    for _ in variables:
        moves = [(k, simpler) for k, pick in enumerate(best) for simpler in range(pick)]
        picks = np.repeat(best[:, None], len(moves), 1)
        for column, (k, simpler) in enumerate(moves):
            picks[k, column] = simpler
        if not moves or not (works := _scores(statement, variables, picks) > 0).any():
            break
        best = picks[:, np.argmin(np.where(works, picks.sum(0), np.inf))]
    return best


def _fit(instance: Instance, generations: int, budget: Budget) -> dict[str, str] | None:
    statement, rng = instance.statement, np.random.default_rng(budget.effort)
    variables = statement.variables
    if statement.unsupported or any(x.sort != REAL for x in variables):
        return None

    # Between two points of a grid, a narrow ramp would pass for a gentle one.
    has_slopes = any(kind(part) in _REGULAR[:2] for part in conjuncts(statement.hypothesis))
    choices = len(_NUMBERS) - _TINY * has_slopes

    def drawn() -> Array:
        return (choices * rng.random((len(variables), _BATCH)) ** 1.7).astype(int)

    picks = drawn()
    for _ in range(generations if variables else 1):
        budget.check()
        picks = _tightened(statement, variables, picks)
        order = np.argsort(-(scores := _scores(statement, variables, picks)), kind="stable")
        if scores[order[0]] > 0:
            winners = picks[:, scores > 0]
            best = _simplest(statement, variables, winners[:, np.argmin(winners.sum(0))])
            return instance.witness(
                _written(statement, dict(zip(variables, (num(_NUMBERS[k]) for k in best), strict=True)))
            )
        parents = picks[:, order[np.arange(_BATCH) % (_BATCH // 5)]]
        # From small mutations to fresh starts, since equality at a trivial input is a local optimum.
        rates = np.linspace(0, 1, _BATCH) ** 2 + 1 / max(len(variables), 1)
        picks = np.where(rng.random(parents.shape) < rates, drawn(), parents)
    return None


def _written(statement: Statement, values: Mapping[Term, Term]) -> dict[str, str]:
    def text(number: Value) -> str:
        if isinstance(number, Term):
            return str(substitute(number, values).data)
        array = statement.lowering.array(number, len(shape_of(statement.lowering.numeric(number))))
        rows = (
            array.row(num(k)) if array.shape[1:] else array.entry(num(k))
            for k in range(1, int(array.shape[0].data) + 1)
        )
        return f"[{', '.join(map(text, rows))}]"

    return {name: text(given.value) for name, given in statement.givens.items() if given.variables}


def attempts(search: Search, statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    has_sets = any(isinstance(sets.unrestricted(given.domain), Subsets) for given in statement.givens.values())
    if statement.moving or not statement.givens or not (has_sets or is_spatial(statement.proved())):
        return
    (count, generations), fitted = _WORK[budget.effort], _FITTED.setdefault(search, {})
    for templates in islice(_families(statement), count):
        budget.check()
        if not fitted.get(key := repr(templates)):
            with suppress(InputError, Beyond):
                fitted[key] = _fit(Instance(search.problem, templates), generations, budget)
        if witness := fitted.get(key):
            tidy = {name: re.sub(r" / \(1/(\d+)\)", r" * \1", text) for name, text in witness.items()}
            yield search.at(tidy, budget.at(max(budget.effort, budget.seconds_left > _ENOUGH)))
            fitted[key] = None if budget.effort else witness
