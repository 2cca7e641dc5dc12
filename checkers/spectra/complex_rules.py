"""The rules for complex numbers: a normal form for waves, powers and moduli, and the triangle inequality."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, permutations, product
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.frames import TRADING, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.registry import applied, rule
from lemmacheck.checkers.engine.schemes import whole
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts, replaced
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.induction import induction
from lemmacheck.checkers.rules.trigonometry import WAVES
from lemmacheck.checkers.spectra.wave_sums import wave_sums_of
from lemmacheck.checkers.spectra.waves import POWERS
from lemmacheck.claims.core.signature import INT, REAL, arrow
from lemmacheck.claims.core.terms import TRUE, ZERO, Term, and_, make, num, substitute, subterms

_MAX_MODULI: Final = 5


def _parts(term: Term) -> tuple[Term, Term] | None:
    """x and y, if the term is written as the modulus of x + iy."""
    if root_degree(term) == 2 and (total := term.args[0]).op == "add" and len(total.args) == 2:
        x, y = (part.args[0] if part.op == "pow" and part.args[1] is num(2) else None for part in total.args)
        return (x, y) if x and y else None
    return None


def _is_periodic(term: Term) -> bool:
    """Whether it is a wave in a bound index, or an entry that is read at a residue of one."""
    if term.op == "apply" and term.loose:
        return any(map(_is_multiple, subterms(*term.args[1:])))
    return term.op in WAVES and term.loose > 0


def _is_multiple(term: Term) -> bool:
    """Whether it is n * floor(m / n), as `mod` has it, for an n that is no numeral."""
    if term.op != "mul" or (quotient := term.args[-1]).op != "floor" or not quotient.loose:
        return False
    return (1 / term.args[0]) in quotient.args[0].args and term.args[0].op != "num"


@cache
def _is_complex(claim: Term) -> bool:
    """Whether it has a complex power, a sum of periodic terms, or the modulus of a compound term."""
    return any(
        part.op in POWERS
        or (part.op == "sum" and any(map(_is_periodic, subterms(part))))
        or ((z := _parts(part)) and all(x.op in ("add", "mul") for x in z))
        for part in subterms(claim)
    )


@rule(
    9.1,
    on=[*COMPARISONS, "not"],
    when=lambda goal: _is_complex(goal.claim),
    sooner={3.55: lambda goal: goal.claim.op == "eq"},
    sets=TRADING,
    nests="never",
    is_logic=True,
    share=0.6,
)
def complex_normal_form(goal: Goal) -> Iterator[Step]:
    """Hypotheses about the same things are brought into the same form."""
    simplifier = wave_sums_of(goal.context)
    if (claim := simplifier.formula(goal.claim)).theorems:
        if normal(claim.result) is TRUE:
            yield Step(by=claim.theorems)
            return
        alike = {h: simplifier.formula(h) for h in goal.hypotheses if _is_complex(h)}
        simpler = goal.under(alike[h].result if h in alike else h for h in goal.hypotheses).showing(claim.result)
        yield Step([simpler], [theorem for rewrite in (claim, *alike.values()) for theorem in rewrite.theorems])


def _parts_to_induct_on(goal: Goal) -> list[Term]:
    if not is_outermost(goal) or goal.frame.in_induction or not (counter := goal.hints.induct):
        return []
    return [part for part in goal.claim.args if part.op == "eq" and counter in part.free and _is_complex(part)]


@rule(0.94, on=["and"], when=lambda goal: len(_parts_to_induct_on(goal)) > 1, share=0.8, is_logic=True)
def both_parts(goal: Goal) -> Iterator[Step]:
    """An induction on a complex equation needs its real and its imaginary part at once."""
    parts = _parts_to_induct_on(goal)
    if proof := applied(induction, goal.showing(and_(*parts))):
        yield Step([goal.assuming(*parts).showing(and_(*(p for p in goal.claim.args if p not in parts)))], [proof])


def _matrix_powers(claim: Term) -> list[Term]:
    """The recursions that may be powers of a complex matrix: in the exponent, the part, a row and a column."""
    return [part for part in closed_parts(claim) if part.op == "fix" and part.sort == arrow([INT] * 4, REAL)]


@rule(
    3.44,
    when=lambda goal: "sum" in goal.operators and _matrix_powers(goal.claim),
    nests="never",
    is_logic=True,
    share=0.8,
)
def unitary_power(goal: Goal) -> Iterator[Step]:
    """Of a power of a unitary matrix, it is often enough to know that it is unitary."""
    if not facts.available("power_of_unitary"):
        return
    law = whole(facts.theorem("power_of_unitary"))
    pattern = next(part for part in subterms(law.conclusion) if part.op == "apply" and part.args[0].op == "fix")
    for power in _matrix_powers(goal.claim):
        calls = (part for part in subterms(goal.claim) if part.op == "apply" and part.args[0] is power)
        exponents = dict.fromkeys(call.args[1] for call in calls if not call.args[1].loose)
        for found in islice(matches(pattern.args[0], power, law.unknowns, {}), bool(exponents)):
            cases = [{**found, pattern.args[1]: k} for k in exponents]
            informed, name = goal.assuming(*(substitute(law.conclusion, v) for v in cases)), goal.variable(power.sort)
            general = informed.mapped(partial(replaced, replacements={power: name})).at({name: power})
            yield Step(
                [*(goal.side(law.condition(v)) for v in cases), general], [t for v in cases for t in law.instance(v)]
            )


def _triangle(z: tuple[Term, Term], w: tuple[Term, Term]) -> Theorem:
    return facts.instance("complex_triangle", a=z[0], b=z[1], c=w[0], d=w[1])


def _has_moduli(goal: Goal) -> bool:
    return any(_parts(part) for part in closed_parts(goal.claim)) and facts.available("complex_triangle")


@rule(8.9, on=["le", "lt"], when=_has_moduli, nests="never", share=0.3)
def triangle_in_sight(goal: Goal) -> Iterator[Step]:
    """The triangle inequality, for any three moduli of the goal that make a triangle."""
    points = list(dict.fromkeys(filter(None, map(_parts, closed_parts(goal.claim, *goal.hypotheses)))))[:_MAX_MODULI]
    seen = {(normal(s * x), normal(s * y)) for x, y in points for s in (1, -1)}
    laws = [
        _triangle(z, (s * w[0], s * w[1]))
        for (z, w), s in product(permutations(points, 2), (1, -1))
        if (normal(z[0] + s * w[0]), normal(z[1] + s * w[1])) in seen
    ]
    if laws:
        yield Step([goal.assuming(*(law.formula for law in laws)).using(Rules.ROUTINE)], laws)


def _bounds(x: Term, y: Term) -> Iterator[Theorem]:
    """For the modulus of x + iy, from the terms that it is written with."""
    first, second = views.as_one_sum(x), views.as_one_sum(y)
    if first and second and first.args[:2] == second.args[:2] and facts.available("complex_sum_triangle"):
        yield facts.instance(
            "complex_sum_triangle", a=first.args[2], b=second.args[2], low=first.args[0], high=first.args[1]
        )
    xs, ys = (part.args if part.op == "add" else (part,) for part in (x, y))
    if len(xs) > 1 or len(ys) > 1:
        # The last term may be complex, real or imaginary.
        lasts = [(xs[-1], ys[-1]), (xs[-1], ZERO), (xs[0], ZERO), (ZERO, ys[-1])]
        yield from (_triangle((x - a, y - b), (a, b)) for a, b in dict.fromkeys(lasts))


@rule(
    9.05,
    on=["le", "lt"],
    when=lambda goal: _parts(goal.claim.args[0]) and _has_moduli(goal),
    tries=2,
    deepens=True,
    share=0.6,
    explains=True,
)
def term_by_term(goal: Goal) -> Iterator[Step]:
    """The modulus of a sum is at most the sum of the moduli."""
    modulus, limit = goal.claim.args
    for law in _bounds(*(_parts(modulus) or ())):
        if law.formula.op == "le":
            bound = law.formula.args[1]
            chain = later(transitive, goal.claim.op, modulus, bound, limit)
            yield Step([goal.showing(make(goal.claim.op, bound, limit))], [law, chain])
