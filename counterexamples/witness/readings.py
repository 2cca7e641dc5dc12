"""Evaluates the clauses of a claim at a certified witness, for a reader to follow."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Context
from fractions import Fraction
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import decide, enclose, evaluate
from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.notation import write_number
from lemmacheck.checkers.probability.concrete import closed_forms
from lemmacheck.checkers.proving import prove
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import Term, eq, not_, num
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.context import all_of
from lemmacheck.claims.lowering.stages import Stage
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.lowering.values import Array, Complex, Extended, Value, axes_of, entry_of, parts_of
from lemmacheck.claims.syntax.chains import links
from lemmacheck.claims.syntax.traversal import children, free_names, walk_scoped
from lemmacheck.counterexamples.witness.evaluations import Evaluation, Reading

_LONGEST_EXACT: Final = 18
_MOST_ENTRIES: Final = 16
#: For working out the expectations in one term.
_MEANS_SECONDS: Final = 0.4
_DIGITS: Final = (6, 10, 16, 30, 60)


def _decimal(value: Fraction, digits: int) -> str:
    rounded = Context(digits, Emin=-(10**9), Emax=10**9).divide(value.numerator, value.denominator).normalize()
    return f"{rounded:f}" if -5 <= rounded.adjusted() < digits else f"{rounded:e}".replace("e+", "e")


def _number(term: Term, digits: int) -> tuple[str, bool]:
    """The value as text, and whether that is exact. Raises Rejected if it is not known."""
    ground = evaluate(term)
    if ground.op == "num" and max(abs(ground.data.numerator), ground.data.denominator) < 10**7:
        return str(ground.data), True
    for bits in (128, 1024, 8192):
        box = enclose(ground, bits)
        if not box.is_bounded or any(abs(end.man_exp()[1]) > 10**5 for end in box):
            continue
        low, high = map(to_fraction, box)
        simple = ((low + high) / 2).limit_denominator(1000)
        if low <= simple <= high and abs(simple) < 10**7 and decide(eq(ground, num(simple))):
            return str(simple), True
        if high - low <= min(abs(low), abs(high)) / 10 ** (digits + 2):
            text = _decimal(ground.data if ground.op == "num" else low, digits)
            return text, ground.op == "num" and Fraction(text) == ground.data
    if (exact := write_number(ground)) and len(exact) <= _LONGEST_EXACT:
        return exact, True
    raise Rejected("the value cannot be shown")


def _entry(value: Value, at: Sequence[Term], digits: int, simplified: Callable[[Term], Term]) -> tuple[str, bool]:
    parts = (entry_of(part, at) for part in parts_of(value) if isinstance(part, Term | Array))
    (real, is_exact), (imaginary, is_exact_too) = (_number(simplified(part), digits) for part in parts)
    return real if imaginary == "0" else f"complex({real}, {imaginary})", is_exact and is_exact_too


def _array(array: Value, digits: int, simplified: Callable[[Term], Term]) -> tuple[str, bool] | None:
    """Real or complex. A complex number is an array with no axes."""
    sizes = [int(evaluate(size).data) for size in axes_of(array)]
    if math.prod(sizes) > _MOST_ENTRIES:
        return None
    entries = [_entry(array, [*map(num, at)], digits, simplified) for at in product(*(range(1, n + 1) for n in sizes))]
    texts = [text for text, _ in entries]
    for size in reversed(sizes):
        texts = [f"[{', '.join(texts[k : k + size])}]" for k in range(0, len(texts), size)]
    return texts[0], all(exact for _, exact in entries)


def reading_of(statement: Statement, stage: Stage, term: syntax.Expr, digits: int = _DIGITS[0]) -> Reading | None:
    if not free_names(term) and not isinstance(term, syntax.Binary):
        return None
    try:
        with statement.lowering.captured() as conditions:
            value = statement.lowering.lower(term, stage.scope)
        simplified = closed_forms(Budget.of(_MEANS_SECONDS, 1))
        if not decide(simplified(all_of(conditions))):
            return None
        if isinstance(value, Extended):
            value = value.term if decide(simplified(value.finite)) else ""
        shown = None
        is_complex = isinstance(value, Complex) and isinstance(value.re, Term | Array)
        if is_complex or isinstance(value, Array):
            shown = _array(value, digits, simplified)
        elif isinstance(value, Term) and value.sort != BOOL:
            shown = _number(simplified(value), digits)
    except (InputError, Rejected, RecursionError):
        return None
    return Reading(term, *shown) if shown else None


def _readings(statement: Statement, stage: Stage, terms: Sequence[syntax.Expr]) -> list[Reading]:
    """With enough digits to tell the terms apart, if a bearable number does."""
    attempts = []
    for digits in _DIGITS:
        attempts.append([reading for term in terms if (reading := reading_of(statement, stage, term, digits))])
        values = [reading.value for reading in attempts[-1]]
        if all(reading.exact or values.count(reading.value) == 1 for reading in attempts[-1]):
            return attempts[-1]
    return attempts[0]


def comparisons(proposition: syntax.Expr) -> Iterator[tuple[syntax.Expr, ...]]:
    match proposition:
        case syntax.Comparison(operands):
            yield operands
        case syntax.Member(element):
            yield (element,)
        case syntax.Binary("and" | "or" | "implies" | "iff") | syntax.Unary("not"):
            for part in children(proposition):
                yield from comparisons(part)  # type: ignore[arg-type]


def _without_value(statement: Statement, stage: Stage, clause: syntax.Node) -> tuple[syntax.Expr | None, list[Reading]]:
    """The term to blame, and its operands if they mean something outside the binders and definitions around it."""
    simplified = closed_forms(Budget.of(2 * _MEANS_SECONDS, 1))
    truths = [decide(simplified(condition.formula)) for condition in stage.conditions]
    suspects = [
        node
        for wanted in (False, None)
        for (_, node, *_), truth in zip(stage.conditions, truths, strict=True)
        if truth is wanted
    ]
    if False not in truths and len(suspects) > 1:
        failing = (c.node for c in stage.conditions if c.node in suspects and prove(not_(c.formula), Budget.of(0.3, 0)))
        suspects = list(islice(failing, 1))
    if not suspects or not isinstance(culprit := suspects[0], syntax.Expr):
        return None, []
    bound = next((names for node, names in walk_scoped(clause) if node is culprit), None)
    operands = [part for part in children(culprit) if isinstance(part, syntax.Expr)]
    visible = [part for part in operands if bound is not None and bound.isdisjoint(free_names(part))]
    return culprit, _readings(statement, stage, visible)


def _failing_link(statement: Statement, stage: Stage, clause: syntax.Expr) -> syntax.Expr | None:
    for link in links(clause):
        with suppress(InputError), statement.lowering.captured():
            if decide(statement.lowering.proposition(link.proposition, stage.scope)) is False:
                return link.comparison
    return None


def evaluations(statement: Statement, undefined: int | None) -> tuple[Evaluation, ...]:
    """`statement` is lowered at the witness. If the claim is ill-defined, `undefined` is the stage without a value."""
    found: list[Evaluation] = []
    shows = [stage for stage in statement.stages if stage.role == "show"]
    for position, stage in enumerate(statement.stages):
        node = stage.node
        if isinstance(node, syntax.Binding):
            if position == undefined:
                member = syntax.Member(syntax.Name(node.name), node.domain)
                culprit, readings = _without_value(statement, stage, node)
                return (*found, Evaluation("assume", member, None, tuple(readings), culprit))
            continue
        assert stage.role != "given"
        if isinstance(node, syntax.Let):
            name = syntax.Name(node.name)
            clause: syntax.Expr = syntax.Comparison((name, node.value), ("=",))
            readings = [Reading(name, r.value, r.exact) for r in _readings(statement, stage, [node.value])]
        else:
            clause = node.proposition
            readings = [r for sides in comparisons(clause) for r in _readings(statement, stage, sides)]
        if position == undefined:
            culprit, readings = _without_value(statement, stage, node)
            return (*found, Evaluation(stage.role, clause, None, tuple(readings), culprit))
        holds: bool | None = True
        if stage.role == "show" and undefined is None:
            # The certificate says that some conclusion fails, which evaluation may not be able to repeat.
            holds = decide(stage.formula) if decide(stage.defined) is not False else None
            if holds is None and all(decide(other.formula) for other in shows if other is not stage):
                holds = False
        if link := _failing_link(statement, stage, clause) if holds is False else None:
            readings = [reading for reading in readings if reading.term in children(link)]
        if holds is not None:
            found.append(Evaluation(stage.role, clause, holds, tuple(dict.fromkeys(readings)), link=link))
    return tuple(found)
