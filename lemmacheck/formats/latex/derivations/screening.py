"""Tests each reading of a link in floats, to choose what is worth checking."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice

from lemmacheck.formats.latex.derivations.context import NEAR, defined_name
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.readings import Reading, flattened, read
from lemmacheck.formats.latex.derivations.sampling import USUAL, WIDE, Regime, holds
from lemmacheck.formats.latex.derivations.searching import Candidate, hypotheses, rare_claims, rereadings, variants
from lemmacheck.formats.latex.derivations.suspicions import Suspicion, suspicion_of
from lemmacheck.formats.latex.maths.terms import Term, add, neg, number
from lemmacheck.formats.latex.maths.vocabulary import COMPARISONS, LOEWNER

#: What authors often take for granted. A link that holds in one of these is given the benefit of the doubt.
_ALIBIS = (
    USUAL,
    Regime(is_diagonal=True),
    Regime(None, is_diagonal=True),
    Regime(None, "customary", is_diagonal=True),
    Regime(None, "small", is_diagonal=True),
)
_MODULUS = re.compile(r"\([\s~]*(?:\\\w+\s*\{\s*|\\)?mod\b")
_MOST_SUSPECTS, _MOST_EXCUSES, _FIRST_FEW = 3, 3, 8


@dataclass(frozen=True)
class Screening:
    """`likeliest` is None if the link could not be read. `holds` says that it is worth trying to prove."""

    link: Link
    likeliest: Candidate | None = None
    holds: bool = False
    suspicion: Suspicion | None = None


def screen(link: Link) -> Screening:
    """Raises `RecursionError` for a link that is too deep."""
    claim = _claim(link)
    if not claim:
        return Screening(link)
    failing: list[Candidate] = []
    excused: Candidate | None = None
    excuses = count(1)
    for candidate in _candidates(claim, link):
        verdict = holds(candidate.reading, USUAL)
        if verdict and _is_provable(candidate, link):
            return Screening(link, candidate, holds=True)
        if verdict:
            excused = excused or candidate
            if candidate.reading.is_special or next(excuses) == _MOST_EXCUSES:  # Rewriting is unlikely to help.
                break
        elif verdict is not None:
            failing.append(candidate)
    likeliest = excused or next(iter(failing), None)
    if not likeliest or (not excused and _is_unsaid(claim)):
        return Screening(link)
    if excused:
        return Screening(link, likeliest)
    failing.sort(key=lambda each: (len(each.reading.one_sided), each.variant.is_turned, len(each.variant.used)))
    suspects = islice((each for each in failing if _may_be_accused(each, link)), _MOST_SUSPECTS)
    suspicion = next(filter(None, (suspicion_of(each, link) for each in _with_flattened(list(suspects), link))), None)
    if suspicion:
        variant, around = suspicion.candidate.variant, link.around
        others = rereadings(claim, variant, around)
        readings = [*(each.reading for each in failing), *(r for v in others for r in read(v.claim, (), around))]
        most = len(suspicion.candidate.reading.one_sided)
        rare = (r for each in rare_claims(claim, variant, around) for r in read(each, (), around))
        if any(_has_alibi(r) for r in readings if len(r.one_sided) <= most) or any(holds(r, USUAL, 5) for r in rare):
            suspicion = None
    return Screening(link, suspicion.candidate if suspicion else likeliest, suspicion=suspicion)


def best_reading(link: Link) -> tuple[Reading, bool] | None:
    """One that holds, among the first few, or else the likeliest; and whether it holds."""
    claim, first = _claim(link), None
    for candidate in islice(_candidates(claim, link), _FIRST_FEW) if claim and not _is_unsaid(claim) else ():
        if (is_true := holds(candidate.reading, USUAL)) and not _is_circular(candidate, link):
            return candidate.reading, True
        first = first or (candidate.reading if is_true is False else None)
    return (first, False) if first else None


def _claim(link: Link) -> Term | None:
    (left, right), relation = link.sides, link.relation.text
    if link.is_rounded:
        unit = number(Fraction(1, 10 ** len(right.name.partition(".")[2])))
        return Term("compare", Term("function", add(left, neg(right)), name="abs"), unit, name="≤")
    formula = link.around.formula
    if not left.letters | right.letters and formula.chain.continued + formula.chain.listed:  # As in 1,024 or 0,5.
        return None
    if _MODULUS.search(link.around.context.text, formula.position, formula.passage.end):
        return None
    relation = LOEWNER.get(relation, relation)
    is_readable = relation in COMPARISONS and not any(side.op == "opaque" and not side.name for side in link.sides)
    return Term("compare", left, right, name=relation) if is_readable else None


def _candidates(claim: Term, link: Link) -> Iterator[Candidate]:
    is_typed = False
    for variant in variants(claim, link.around):
        if "order" in variant.claim.ops or _is_beyond_reals(variant.claim, link):
            continue
        if link.relation.text in LOEWNER:
            yield from (Candidate(variant, each) for each in [flattened(variant.claim, link.around)] if each)
            continue
        if (variant.used or variant.is_turned) and variant.is_hopeless:
            continue
        for reading in read(variant.claim, (), link.around):
            is_typed |= not reading.is_flattened
            if claim.name == "=" or not (is_typed and reading.is_flattened):  # Scalars meet too many inequalities.
                yield Candidate(variant, reading)
        if (
            claim.name != "="
            and len(variant.used) < 2
            and not variant.is_turned
            and (assumed := hypotheses(variant, link.around))
        ):
            yield from (Candidate(variant, each) for each in islice(read(variant.claim, assumed, link.around), 1))


def _is_unsaid(claim: Term) -> bool:
    return any(side.op in ("opaque", "chance") for side in claim.args)


def _is_circular(candidate: Candidate, link: Link) -> bool:
    return any(link.around.is_circular(rule.source.formula) for rule in candidate.variant.used)


def _is_beyond_reals(claim: Term, link: Link) -> bool:
    """A free `i` as a factor is the imaginary unit, and a `d` may make a differential."""
    letters = claim.letters & {"i", "d" * ("differential" in link.around.text)}
    factors = (arg for part in claim.walk(lambda part: part.op != "symbol") if part.op == "mul" for arg in part.args)
    return bool(letters) and any(factor.is_letter and factor.name in letters for factor in factors)


def _is_provable(candidate: Candidate, link: Link) -> bool:
    """Not from what the proof is to show, and not from a bound that only holds where it is tight."""
    reading = candidate.reading
    if reading.is_special or _is_circular(candidate, link):
        return False
    if any(part.op == "bound" and part.letters for part in reading.claim.walk()):
        return False
    return reading.claim.name == "=" or bool(holds(reading, WIDE))


def _has_alibi(reading: Reading) -> bool:
    """An identity that an edit restores for all signs and sizes is no accident of either."""
    return any(holds(reading, regime, care=5) for regime in _ALIBIS[: 2 if reading.claim.name == "=" else None])


def _may_be_accused(candidate: Candidate, link: Link) -> bool:
    """A side that is a mere name, or is bounded as a whole, may be defined or estimated anew."""
    variant, formula = candidate.variant, link.around.formula
    if candidate.reading.assumed or (variant.is_turned and variant.used) or "contradict" in formula.passage.after:
        return False
    if any(side.op == "bound" for side in variant.claim.args):
        return False
    for side, written in zip(variant.claim.args, link.sides, strict=True):
        if side.op == "let" and "derivative" not in side.ops:
            is_near = all(link.around.distance(rule.source.formula) < NEAR for rule in variant.used[:1])
            if len(formula.sides) == 2 or (defined_name(written) and not is_near):
                return False
    return True


def _with_flattened(suspects: list[Candidate], link: Link) -> Iterator[Candidate]:
    """An equation that rests on matrices which commute or are symmetric still shows its slip in scalars."""
    yield from suspects
    for each in suspects[:2]:
        claim = each.reading.claim
        has_sizes = "entry" in claim.ops or (
            "eye" in claim.ops and any(p.name in ("trace", "det", "F") for p in claim.walk())
        )
        if claim.name == "=" and each.reading.has_arrays and not has_sizes:
            reading = flattened(each.variant.claim, link.around)
            if reading and holds(reading, USUAL) is False:
                yield Candidate(each.variant, reading)
