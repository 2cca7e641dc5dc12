"""Tests each reading of a link in floats, to choose what is worth checking.

Most links fail for free symbols, because they rest on something that was not read. So a failure is a suspicion only
where no unread hypothesis is likely to explain it:

- an equation that one small edit turns into an identity;
- an inequality whose reverse holds throughout the domains;
- an inequality between free quantities that holds once one constant is changed;
- a link between numbers.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile

from lemmacheck.formats.latex.derivations.context import NEAR, defined_name
from lemmacheck.formats.latex.derivations.domains import constant, head
from lemmacheck.formats.latex.derivations.edits import KINDS, Edit, edits, reversal
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.readings import Reading, flattened, read
from lemmacheck.formats.latex.derivations.sampling import Outcome, Regime, Sample, trials
from lemmacheck.formats.latex.derivations.searching import Variant, hypotheses, rereadings, variants
from lemmacheck.formats.latex.derivations.unknowns import unknown_names
from lemmacheck.formats.latex.maths.terms import ZERO, Term, add, neg, number
from lemmacheck.formats.latex.maths.vocabulary import COMPARISONS

_USUAL, _WIDE, _TIGHT = Regime(), Regime(magnitudes="wide"), Regime(has_slack=False)
#: What authors often take for granted. A link that holds in one of these is given the benefit of the doubt.
_ALIBIS = (
    _USUAL,
    Regime(is_diagonal=True),
    Regime(None, is_diagonal=True),
    Regime(None, "customary", is_diagonal=True),
    Regime(None, "small", is_diagonal=True),
)
_FEWEST_SAMPLES, _SMALLEST_EQUATION, _MOST_SUSPECTS = 5, 9, 3
_LOEWNER = {"⪯": "≤", "⪰": "≥"}
_MOST_STEPS, _FIRST_FEW, _MOST_EXCUSES = 30_000, 8, 3
#: Letters for matrices that are often orthogonal or idempotent, so that a factor more or less changes nothing.
_SPECIAL_MATRICES = frozenset([*"HOPQRUV", "Pi"])
#: Letters for matrices that are often symmetric or diagonal.
_SYMMETRIC = frozenset([*"DHPS", "Sigma", "Lambda", "Omega", "Pi"])


@dataclass(frozen=True)
class Candidate:
    variant: Variant
    reading: Reading


@dataclass(frozen=True)
class Suspicion:
    candidate: Candidate
    witness: Sample
    edit: Edit | None
    repaired: Reading | None
    #: From 0 to 1, only to order the leads.
    strength: float
    #: Whether it counts only if the repair is proved.
    needs_repair: bool = False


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
        verdict = _holds(candidate.reading, _USUAL)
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
    suspicion = next(filter(None, (_suspicion(each, link) for each in _with_flattened(list(suspects), link))), None)
    if suspicion:
        others = rereadings(claim, suspicion.candidate.variant, link.around)
        readings = [*(each.reading for each in failing), *(r for v in others for r in read(v.claim, (), link.around))]
        most = len(suspicion.candidate.reading.one_sided)
        if any(_has_alibi(reading) for reading in readings if len(reading.one_sided) <= most):
            suspicion = None
    return Screening(link, suspicion.candidate if suspicion else likeliest, suspicion=suspicion)


def best_reading(link: Link) -> tuple[Reading, bool] | None:
    """One that holds, among the first few, or else the likeliest; and whether it holds."""
    claim, first = _claim(link), None
    for candidate in islice(_candidates(claim, link), _FIRST_FEW) if claim and not _is_unsaid(claim) else ():
        if (holds := _holds(candidate.reading, _USUAL)) and not _is_circular(candidate, link):
            return candidate.reading, True
        first = first or (candidate.reading if holds is False else None)
    return (first, False) if first else None


def _is_unsaid(claim: Term) -> bool:
    return any(side.op in ("opaque", "chance") for side in claim.args)


def _is_circular(candidate: Candidate, link: Link) -> bool:
    return any(link.around.is_circular(rule.source.formula) for rule in candidate.variant.used)


def _claim(link: Link) -> Term | None:
    (left, right), relation = link.sides, link.relation.text
    if relation == "≈" and right.op == "number" and "." in right.name and not left.letters:
        unit = number(f"0.{'1'.rjust(len(right.name.partition('.')[2]), '0')}")
        return Term("compare", Term("function", add(left, neg(right)), name="abs"), unit, name="≤")
    relation = _LOEWNER.get(relation, relation)
    is_readable = relation in COMPARISONS and not any(side.op == "opaque" and not side.name for side in link.sides)
    return Term("compare", left, right, name=relation) if is_readable else None


def _candidates(claim: Term, link: Link) -> Iterator[Candidate]:
    is_typed = False
    for variant in variants(claim, link.around):
        if "order" in variant.claim.ops or _is_beyond_reals(variant.claim, link):
            continue
        if link.relation.text in _LOEWNER:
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


def _is_beyond_reals(claim: Term, link: Link) -> bool:
    """A free `i` as a factor is the imaginary unit, and a `d` may make a differential."""
    letters = claim.letters & {"i", "d" * ("differential" in link.around.text)}
    factors = (arg for part in claim.walk(lambda part: part.op != "symbol") if part.op == "mul" for arg in part.args)
    return bool(letters) and any(factor.is_letter and factor.name in letters for factor in factors)


def _holds(reading: Reading, regime: Regime, care: int = 1) -> bool | None:
    """None if too few samples give it a value."""
    wanted = (
        150
        if "cases" in reading.claim.ops
        else 40
        if reading.claim.name != "="
        else 16
        if "function" in reading.claim.ops
        else 6
    )
    outcomes: Counter[Outcome] = Counter()
    for _, outcome in trials(reading, regime, wanted * care):
        if outcome == "fails":
            return False
        outcomes[outcome] += 1
    return True if outcomes.total() >= _FEWEST_SAMPLES else None


def _is_provable(candidate: Candidate, link: Link) -> bool:
    """Not from what the proof is to show, and not from a bound that only holds where it is tight."""
    reading = candidate.reading
    if reading.is_special or _is_circular(candidate, link):
        return False
    if any(part.op == "bound" and part.letters for part in reading.claim.walk()):
        return False
    return reading.claim.name == "=" or bool(_holds(reading, _WIDE))


def _has_alibi(reading: Reading) -> bool:
    """An identity that an edit restores for all signs and sizes is no accident of either."""
    return any(_holds(reading, regime, care=5) for regime in _ALIBIS[: 2 if reading.claim.name == "=" else None])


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
            if reading and _holds(reading, _USUAL) is False:
                yield Candidate(each.variant, reading)


def _suspicion(candidate: Candidate, link: Link) -> Suspicion | None:
    reading = candidate.reading
    if link.relation.text == "≈":
        return _suspect(candidate, None, 1.0)
    if not unknown_names(reading.claim) and not candidate.variant.used:
        edit = _exact_edit(candidate, link) if reading.claim.name == "=" else reversal(reading.claim)
        return None if "matrix" in reading.claim.ops and not edit else _suspect(candidate, edit, 1.0)
    if reading.claim.name != "=":
        return _in_inequality(candidate, link)
    is_far = len(reading.one_sided) > (2 if reading.only_on(0) and reading.only_on(1) else 4)
    if is_far or reading.claim.size < _SMALLEST_EQUATION + 6 * candidate.variant.is_inside_call:
        return None
    edit = _exact_edit(candidate, link)
    return (
        _suspect(candidate, edit, 0.95 - 0.1 * len(candidate.variant.used) - 0.2 * (edit.subject is not None))
        if edit
        else None
    )


def _in_inequality(candidate: Candidate, link: Link) -> Suspicion | None:
    reading = candidate.reading
    shared = unknown_names(reading.claim) - reading.one_sided
    generic = [name for name in shared if head(reading[name].origin).stem in ("C", "c")]
    may_vary = any(not reading[name].origin.args or link.around.habits.has_varying_constants for name in generic)
    if may_vary and not reading.one_sided and not candidate.variant.used:
        return None
    positive = frozenset() if reading.is_flattened else shared
    is_comparable = not (reading.only_on(0) and reading.only_on(1)) and (shared or candidate.variant.used)
    if not shared and not candidate.variant.used and not (reading.only_on(0) and reading.only_on(1)):
        is_declared = all(reading[name].is_declared for name in reading.one_sided)
        if is_declared and _is_reversed(reading, positive):
            return _suspect(candidate, reversal(reading.claim), 0.6, needs_repair=True)
    if is_comparable and _is_reversed(reading, positive):
        edit = _exact_edit(candidate, link) if len(reading.one_sided) <= 2 else None
        if "bound" in reading.claim.ops or not shared:
            return _suspect(candidate, edit, 0.6) if edit else None
        return _suspect(candidate, edit or reversal(reading.claim), 0.8)
    if candidate.variant.used or (reading.is_flattened and link.relation.text not in _LOEWNER):
        return None
    if not is_comparable or any(_is_parameter(reading, name) for name in reading.one_sided):
        return None
    edit = _loosening_edit(reading)
    return _suspect(candidate, edit, 0.5, needs_repair=True) if edit else None


def _is_reversed(reading: Reading, positive: frozenset[str]) -> bool:
    """Where the sides often tie, a hypothesis may confine the link to the ties."""
    outcomes: Counter[Outcome] = Counter()
    for magnitudes in ("moderate", "wide", "customary"):
        for _, outcome in trials(reading, Regime(positive, magnitudes, has_slack=False), 50):
            if outcome == "holds":
                return False
            outcomes[outcome] += magnitudes == "moderate"
    return outcomes["fails"] >= max(_FEWEST_SAMPLES, outcomes["tie"] * (1 if not reading.claim.args[1].size < 5 else 8))


def _is_parameter(reading: Reading, name: str) -> bool:
    """A number that the paper is likely to have constrained."""
    return reading.shapes.kinds.get(name, "scalar") == "scalar" and reading[name].origin.op in ("symbol", "chance")


def _exact_edit(candidate: Candidate, link: Link) -> Edit | None:
    """One that makes the two sides equal, and not by making them nothing."""
    reading = candidate.reading
    samples = list(islice((sample for sample, outcome in trials(reading, _TIGHT, 150) if outcome != "tie"), 2))
    for edit in _affordable(reading, samples):
        equation = Term("compare", *edit.claim.args, name="=")
        if all(sample.outcome(equation) == "tie" for sample in samples) and _is_telling(edit, candidate, link):
            is_vacuous = ZERO not in reading.claim.args and all(sample.is_trivial(equation) for sample in samples)
            if not is_vacuous and (repaired := reading.edited(equation)) and _holds(repaired, _TIGHT):
                return edit
    return None


def _affordable(reading: Reading, samples: list[Sample]) -> Iterator[Edit]:
    """Work is counted, not timed, so that a scan repeats."""
    return takewhile(lambda _: samples[0].steps < _MOST_STEPS, edits(reading) if samples else ())


def _is_telling(edit: Edit, candidate: Candidate, link: Link) -> bool:
    """Not if a likely hypothesis would do the same: that a factor is 1, or that two symbols are equal."""
    subject, reading, resolver = edit.subject, candidate.reading, candidate.variant.resolver
    names = unknown_names(subject or edit.old)
    if edit.kind == "norm" and not edit.old.args[1].name:
        return False
    if edit.kind in ("factor", "exponent") and _is_special_matrix(reading, names):
        return False
    if any(name.startswith("scale of") for name in names) or (edit.kind == "exponent" and _cancels(edit, reading)):
        return False
    if subject is None:
        return True
    if edit.kind == "symbol":
        if subject.args or edit.new.args:
            return False
        wrong, right = (head(reading[term.name].origin) for term in (subject, edit.new))
        is_shifted = len(wrong.letters) > 1 and wrong.letters == right.letters and "add" in wrong.ops | right.ops
        is_shifted = is_shifted and reading[subject.name].origin.op == "symbol" and reading.claim.size > 20
        return is_shifted or all(subject.name in unknown_names(side) for side in edit.claim.args)
    if edit.kind == "transpose":
        if "symmetr" in link.around.text or any(head(reading[name].origin).stem in _SYMMETRIC for name in names):
            return False
        return all(reading[name].is_declared or "bf" in head(reading[name].origin).marks for name in names)
    if subject.ops & {"eye", "norm", "inner", "sum", "transpose"} or any(
        reading[n].origin.op != "symbol" or reading[n].origin.stem == "I" for n in names
    ):
        return False
    for name in names & reading.one_sided:
        is_measured = any(part.op == "norm" and name in unknown_names(part) for part in reading.claim.walk())
        is_in_doubt = ("call", reading[name].origin.name) in resolver.doubts and not resolver.is_bare(
            reading[name].origin
        )
        if is_in_doubt or (is_measured and (reading.is_flattened or reading.shapes.kinds[name] != "scalar")):
            return False
    values = (
        fact.right for name in names & reading.one_sided for fact in link.around.definitions(reading[name].origin.name)
    )
    return not any(constant(value) == 1 or value.stem == "I" for value in values)


def _cancels(edit: Edit, reading: Reading) -> bool:
    """Whether it only makes a one-sided symbol vanish, as when `x x` becomes `x / x`."""
    return bool(unknown_names(edit.old) & reading.one_sided)


def _is_special_matrix(reading: Reading, names: frozenset[str]) -> bool:
    is_matrix = reading.is_flattened or any(reading.shapes.kinds.get(name) == "matrix" for name in names)
    return is_matrix and len(names) == 1 and all(head(reading[name].origin).stem in _SPECIAL_MATRICES for name in names)


def _loosening_edit(reading: Reading) -> Edit | None:
    samples = [sample for sample, outcome in trials(reading, _USUAL, 40) if outcome == "fails"][:3]
    for edit in takewhile(lambda edit: edit.kind in KINDS[:3], _affordable(reading, samples)):
        if all(sample.outcome(edit.claim) in ("holds", "tie") for sample in samples):
            repaired = reading.edited(edit.claim)
            if repaired and _holds(repaired, _USUAL, 3) and _holds(repaired, _WIDE, 3) and _is_nearly_tight(repaired):
                return edit
    return None


def _is_nearly_tight(reading: Reading) -> bool:
    """Any inequality can be mended by giving it room."""
    claim = reading.claim
    left, right = claim.args
    margin = Term("div", Term("function", left, name="abs"), number(4))
    stricter = claim.with_args([add(left, margin if claim.name in "<≤" else neg(margin)), right])
    return any(sample.outcome(stricter) == "fails" for sample, _ in trials(reading, _USUAL, 200))


def _suspect(candidate: Candidate, edit: Edit | None, strength: float, needs_repair: bool = False) -> Suspicion | None:
    reading = candidate.reading
    for regime in (Regime(magnitudes="plain", has_slack=False), _TIGHT):
        for sample, outcome in trials(reading, regime, 40):
            if outcome == "fails":
                return Suspicion(
                    candidate, sample, edit, reading.edited(edit.claim) if edit else None, strength, needs_repair
                )
    return None
