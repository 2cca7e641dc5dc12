"""Cites a fact whose assumptions about limits and continuity are proved on the spot."""

from lemmacheck.checkers.analysis import continuity, limits
from lemmacheck.checkers.analysis.notions import is_limit
from lemmacheck.checkers.analysis.setting import Proof, Setting, assumptions
from lemmacheck.claims.core.terms import Operand


def by_fact(setting: Setting, name: str, /, *premises: Proof, **values: Operand) -> Proof:
    """The premises are for its other assumptions."""
    needed = assumptions(name, **values)
    proofs = [limits.holds(setting, part) for part in needed if is_limit(part)]
    proofs += [continuity.continuous(setting, part) for part in needed if part.data == "continuous"]
    return setting.cite(name, *premises, *proofs, **values)
