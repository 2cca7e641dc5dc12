"""The search for one edit that mends a link, and the guards against edits that prove nothing."""

from collections.abc import Iterator
from itertools import islice, takewhile

from lemmacheck.formats.latex.derivations.domains import constant, head
from lemmacheck.formats.latex.derivations.edits import KINDS, Edit, edits
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.readings import Reading
from lemmacheck.formats.latex.derivations.sampling import TIGHT, USUAL, WIDE, Sample, holds, trials
from lemmacheck.formats.latex.derivations.searching import Candidate
from lemmacheck.formats.latex.derivations.unknowns import unknown_names
from lemmacheck.formats.latex.maths.terms import ZERO, Term, add, neg, number

_MOST_STEPS = 30_000
#: Letters for matrices that are often orthogonal or idempotent, so that a factor more or less changes nothing.
_SPECIAL_MATRICES = frozenset([*"HOPQRUV", "Pi"])
#: Letters for matrices that are often symmetric or diagonal.
_SYMMETRIC = frozenset([*"DHPS", "Sigma", "Lambda", "Omega", "Pi"])


def exact_edit(candidate: Candidate, link: Link) -> Edit | None:
    """One that makes the two sides equal, and not by making them nothing."""
    reading = candidate.reading
    samples = list(islice((sample for sample, outcome in trials(reading, TIGHT, 150) if outcome != "tie"), 2))
    for edit in _affordable(reading, samples):
        equation = Term("compare", *edit.claim.args, name="=")
        if all(sample.outcome(equation) == "tie" for sample in samples) and _is_telling(edit, candidate, link):
            is_vacuous = ZERO not in reading.claim.args and all(sample.is_trivial(equation) for sample in samples)
            if not is_vacuous and (repaired := reading.edited(equation)) and holds(repaired, TIGHT):
                return edit
    return None


def loosening_edit(reading: Reading) -> Edit | None:
    samples = [sample for sample, outcome in trials(reading, USUAL, 40) if outcome == "fails"][:3]
    for edit in takewhile(lambda edit: edit.kind in KINDS[:3], _affordable(reading, samples)):
        if all(sample.outcome(edit.claim) in ("holds", "tie") for sample in samples):
            repaired = reading.edited(edit.claim)
            if repaired and holds(repaired, USUAL, 3) and holds(repaired, WIDE, 3) and _is_nearly_tight(repaired):
                return edit
    return None


def _affordable(reading: Reading, samples: list[Sample]) -> Iterator[Edit]:
    """Work is counted, not timed, so that a scan repeats."""
    return takewhile(lambda _: samples[0].steps < _MOST_STEPS, edits(reading) if samples else ())


def _is_nearly_tight(reading: Reading) -> bool:
    """Any inequality can be mended by giving it room."""
    claim = reading.claim
    left, right = claim.args
    margin = Term("div", Term("function", left, name="abs"), number(4))
    stricter = claim.with_args([add(left, margin if claim.name in "<≤" else neg(margin)), right])
    return any(sample.outcome(stricter) == "fails" for sample, _ in trials(reading, USUAL, 200))


def _is_telling(edit: Edit, candidate: Candidate, link: Link) -> bool:
    """Not if a likely hypothesis would do the same: that a factor is 1, or that two symbols are equal."""
    reading = candidate.reading
    names = unknown_names(edit.subject or edit.old)
    if any(name.startswith("scale of") for name in names):
        return False
    match edit.kind:
        case "norm":
            return bool(edit.old.args[1].name)
        case "exponent":  # `x x` as `x / x` would only make a one-sided symbol vanish.
            return not (_is_special_matrix(reading, names) or names & reading.one_sided)
        case "symbol":
            return _is_mixed_up(edit, reading)
        case "transpose":
            symbols = [head(reading[name].origin) for name in names]
            may_be_symmetric = "symmetr" in link.around.text or any(each.stem in _SYMMETRIC for each in symbols)
            are_arrays = all(reading[name].is_declared or "bf" in head(reading[name].origin).marks for name in names)
            return are_arrays and not may_be_symmetric
        case "factor":
            return not (_is_special_matrix(reading, names) or _may_be_one(edit.subject or edit.old, candidate, link))
    return True


def _is_mixed_up(edit: Edit, reading: Reading) -> bool:
    """Whether the wrong symbol has a right place on both sides, or is the right one with its index shifted."""
    if edit.old.args or edit.new.args:
        return False
    wrong, right = (reading[term.name].origin for term in (edit.old, edit.new))
    is_shifted = wrong.op == "symbol" and wrong.letters == right.letters and "add" in wrong.ops | right.ops
    is_in_use = all(edit.old.name in unknown_names(side) for side in edit.claim.args)
    return is_in_use or (is_shifted and reading.claim.size > 20)


def _may_be_one(factor: Term, candidate: Candidate, link: Link) -> bool:
    """As are a unit vector's norm, a total weight, and an operator that was read as a factor."""
    reading, resolver = candidate.reading, candidate.variant.resolver
    origins = {name: reading[name].origin for name in unknown_names(factor)}
    if factor.ops & {"eye", "norm", "inner", "sum", "transpose"}:
        return True
    if any(origin.op != "symbol" or origin.stem == "I" for origin in origins.values()):
        return True
    for name in origins.keys() & reading.one_sided:
        origin = origins[name]
        is_array = reading.is_flattened or reading.shapes.kinds[name] != "scalar"
        is_measured = any(part.op == "norm" and name in unknown_names(part) for part in reading.claim.walk())
        is_operator = ("call", origin.name) in resolver.doubts and not resolver.is_bare(origin)
        values = (fact.right for fact in link.around.definitions(origin.name))
        if is_operator or (is_array and is_measured) or any(constant(v) == 1 or v.stem == "I" for v in values):
            return True
    return False


def _is_special_matrix(reading: Reading, names: frozenset[str]) -> bool:
    is_matrix = reading.is_flattened or any(reading.shapes.kinds.get(name) == "matrix" for name in names)
    return is_matrix and len(names) == 1 and all(head(reading[name].origin).stem in _SPECIAL_MATRICES for name in names)
