"""When a failing reading is a sign of a slip.

Most links fail for free symbols, because they rest on something that was not read. So a failure is a suspicion only
where no unread hypothesis is likely to explain it:

- an equation that one small edit turns into an identity;
- an inequality whose reverse holds throughout the domains;
- an inequality between free quantities that holds once it is edited;
- a link between numbers, or between declared scalars of which nothing else is said.
"""

from collections import Counter
from dataclasses import dataclass

from lemmacheck.formats.latex.derivations.domains import head
from lemmacheck.formats.latex.derivations.edits import Edit, reversal
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.mending import exact_edit, loosening_edit
from lemmacheck.formats.latex.derivations.readings import Reading
from lemmacheck.formats.latex.derivations.sampling import (
    FEWEST_SAMPLES,
    TIGHT,
    Outcome,
    Regime,
    Sample,
    trials,
)
from lemmacheck.formats.latex.derivations.searching import Candidate
from lemmacheck.formats.latex.derivations.unknowns import unknown_names
from lemmacheck.formats.latex.maths.vocabulary import LOEWNER

_SMALLEST_EQUATION, _SMALLEST_INSIDE_CALL = 9, 15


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


def suspicion_of(candidate: Candidate, link: Link) -> Suspicion | None:
    found = _with_edit(candidate, link)
    return found or (_suspect(candidate, None, 0.4) if _is_self_contained(candidate, link) else None)


def _is_self_contained(candidate: Candidate, link: Link) -> bool:
    """Whether both sides are about the same declared numbers, of which the text around says nothing else.

    One number alone may be the unknown of an equation.
    """
    reading = candidate.reading
    unknowns = [reading[name] for name in unknown_names(reading.claim)]
    if len(unknowns) < 2 or reading.one_sided or reading.has_arrays or reading.is_special or candidate.variant.used:
        return False
    if not all(each.is_declared and each.origin.is_letter for each in unknowns):
        return False
    letters = {each.origin.name for each in unknowns}
    for fact in link.around.nearby:
        is_domain = fact.relation != "=" and any(
            side.is_letter and not other.letters for side, other in ((fact.left, fact.right), (fact.right, fact.left))
        )
        is_given = fact.formula.role == "assumed" or not fact.formula.passage.is_displayed
        if is_given and not is_domain and letters & (fact.left.letters | fact.right.letters):
            return False
    return True


def _with_edit(candidate: Candidate, link: Link) -> Suspicion | None:
    reading = candidate.reading
    if link.is_rounded:
        return _suspect(candidate, None, 1.0)
    if not unknown_names(reading.claim) and not candidate.variant.used:
        edit = exact_edit(candidate, link) if reading.claim.name == "=" else reversal(reading.claim)
        return None if "matrix" in reading.claim.ops and not edit else _suspect(candidate, edit, 1.0)
    if reading.claim.name != "=":
        return _in_inequality(candidate, link)
    is_far = len(reading.one_sided) > (2 if reading.only_on(0) and reading.only_on(1) else 4)
    if is_far or reading.claim.size < (
        _SMALLEST_INSIDE_CALL if candidate.variant.is_inside_call else _SMALLEST_EQUATION
    ):
        return None
    edit = exact_edit(candidate, link)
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
    is_apart = bool(reading.only_on(0) and reading.only_on(1))
    is_comparable = not is_apart and bool(shared or candidate.variant.used)
    if not is_apart and not is_comparable:  # One side is a number, which samples may just fail to reach.
        if all(reading[name].is_declared for name in reading.one_sided) and _is_reversed(reading, positive):
            return _suspect(candidate, reversal(reading.claim), 0.6, needs_repair=True)
    elif is_comparable and _is_reversed(reading, positive):
        edit = exact_edit(candidate, link) if len(reading.one_sided) <= 2 else None
        if "bound" in reading.claim.ops or not shared:
            return _suspect(candidate, edit, 0.6) if edit else None
        return _suspect(candidate, edit or reversal(reading.claim), 0.8)
    if candidate.variant.used or (reading.is_flattened and link.relation.text not in LOEWNER):
        return None
    if not is_comparable or any(_is_parameter(reading, name) for name in reading.one_sided):
        return None
    edit = loosening_edit(reading)
    return _suspect(candidate, edit, 0.5, needs_repair=True) if edit else None


def _is_reversed(reading: Reading, positive: frozenset[str]) -> bool:
    """Where the sides often tie, a hypothesis may confine the link to the ties."""
    outcomes: Counter[Outcome] = Counter()
    for magnitudes in ("moderate", "wide", "customary"):
        for _, outcome in trials(reading, Regime(positive, magnitudes, has_slack=False), 50):
            if outcome == "holds":
                return False
            outcomes[outcome] += magnitudes == "moderate"
    is_simple = min(side.size for side in reading.claim.args) < 5  # As in `max(a, b) ≤ a`.
    return outcomes["fails"] >= max(FEWEST_SAMPLES, outcomes["tie"] * (8 if is_simple else 1))


def _is_parameter(reading: Reading, name: str) -> bool:
    """A number that the paper is likely to have constrained."""
    return reading.shapes.kinds.get(name, "scalar") == "scalar" and reading[name].origin.op in ("symbol", "chance")


def _suspect(candidate: Candidate, edit: Edit | None, strength: float, needs_repair: bool = False) -> Suspicion | None:
    reading = candidate.reading
    for regime in (Regime(magnitudes="plain", has_slack=False), TIGHT):
        for sample, outcome in trials(reading, regime, 40):
            if outcome == "fails":
                return Suspicion(
                    candidate, sample, edit, reading.edited(edit.claim) if edit else None, strength, needs_repair
                )
    return None
