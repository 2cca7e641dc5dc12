"""What screening proposes for each link, as plain data that a worker can send."""

from dataclasses import dataclass

from lemmacheck.formats.latex.derivations.consistency import Vocabulary, clash_of_sizes
from lemmacheck.formats.latex.derivations.encoding import Encoded, encode
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.screening import screen
from lemmacheck.formats.latex.derivations.searching import Candidate
from lemmacheck.formats.latex.maths.vocabulary import COMPARISONS


@dataclass(frozen=True)
class Proposal:
    """The `claim` is suspected to be false, or else is worth trying to prove."""

    is_read: bool = False
    claim: Encoded | None = None
    #: Where the facts that the claim draws on stand in the source.
    facts: tuple[int, ...] = ()
    is_suspect: bool = False
    #: Whether the claim is only a special case of the link.
    is_special: bool = False
    edit: str = ""
    #: 0 for the left side, 1 for the right, and None for the relation.
    edited_side: int | None = None
    repaired: Encoded | None = None
    needs_repair: bool = False
    strength: float = 0.0
    clash: str = ""
    stranger: str = ""


def propose(link: Link, vocabulary: Vocabulary) -> Proposal:
    if link.relation.text in COMPARISONS | {"≔"} and (clash := clash_of_sizes(link)):
        return Proposal(is_read=True, clash=clash, strength=0.7)
    if link.is_stipulated:
        return Proposal(stranger=vocabulary.stranger(link), strength=0.3)
    found = screen(link)
    if not (candidate := found.likeliest):
        return Proposal(stranger=vocabulary.stranger(link), strength=0.3)
    if found.holds:
        return Proposal(True, encode(candidate.reading), _facts(candidate))
    if not (suspicion := found.suspicion):
        return Proposal(is_read=True, stranger=vocabulary.stranger(link), strength=0.3)
    edit = suspicion.edit
    return Proposal(
        True,
        encode(candidate.reading, suspicion.witness),
        _facts(candidate),
        True,
        candidate.reading.is_special,
        str(edit or ""),
        edit.side if edit and edit.kind != "relation" else None,
        encode(suspicion.repaired) if suspicion.repaired else None,
        suspicion.needs_repair,
        suspicion.strength,
    )


def _facts(candidate: Candidate) -> tuple[int, ...]:
    return tuple(rule.source.formula.position for rule in candidate.variant.used)
