"""Sorts one file's findings as a referee would: whose each statement is, and which failures are objections.

It goes by `encoding`, `uses`, `repairs` and the word that starts a claim. A failure of our own is never an objection.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lemmacheck.claims.syntax import Show, Verdict
from lemmacheck.reports.appendix.document import Badge, Link, Styled
from lemmacheck.reports.findings import ClaimFinding, DocumentFindings

BADGES: dict[Verdict, Badge] = {
    "proved": Badge("proved", "good"),
    "conditional": Badge("conditional", "good"),
    "refuted": Badge("false", "bad"),
    "ill-defined": Badge("ill-defined", "bad"),
    "vacuous": Badge("vacuous", "bad"),
    "open": Badge("undecided", "neutral"),
}
_GRAVITY: dict[Verdict, int] = {"refuted": 0, "open": 1, "ill-defined": 2, "vacuous": 3, "conditional": 4, "proved": 5}


@dataclass(frozen=True)
class Objection:
    """A claim of the paper that fails, or whose proof has a step that fails. `affected` are the paper's that use it."""

    number: int
    found: ClaimFinding
    affected: tuple[ClaimFinding, ...]
    is_major: bool


def is_ours(found: ClaimFinding) -> bool:
    claim = found.claim
    return claim.encoding == "ours" or (claim.encoding is None and bool(claim.repairs))


def is_result(found: ClaimFinding) -> bool:
    return found.claim.kind in ("theorem", "corollary") and not is_ours(found)


def is_prose(found: ClaimFinding) -> bool:
    return not any(isinstance(clause, Show) for clause in found.claim.clauses)


def _numbered_title(found: ClaimFinding) -> str:
    """Its place, if that is its own word and a number, as in `Lemma 3`."""
    words = found.claim.at.split()
    is_title = len(words) == 2 and words[0].lower() == found.claim.kind != "step" and not is_ours(found)
    return found.claim.at if is_title else ""


class Triage:
    """`prefix` keeps the anchors of several files apart."""

    def __init__(self, document: DocumentFindings, prefix: str) -> None:
        self.document = document
        self.claims = {found.name: found for found in (*document.claims, *document.supporting)}
        self.papers = [found for found in self.claims.values() if not is_ours(found)]
        self.ours = [found for found in self.claims.values() if is_ours(found)]
        self.results = [found for found in self.papers if is_result(found)]
        self._prefix = prefix
        self._positions = {name: position for position, name in enumerate(self.claims)}
        self._titles = Counter(map(_numbered_title, self.papers))
        self._users: dict[str, list[ClaimFinding]] = defaultdict(list)
        for found in self.claims.values():
            for used in self.uses(found):
                self._users[used.name].append(found)
        self._broken_by: dict[str, list[Objection]] = defaultdict(list)
        self.objections = self._objections()
        self._raised = {objection.found.name: objection for objection in self.objections}

    def uses(self, found: ClaimFinding) -> list[ClaimFinding]:
        names = dict.fromkeys(used.name for used in found.claim.uses)
        return [self.claims[name] for name in names if name in self.claims]

    def reachable(
        self, starts: Iterable[ClaimFinding], step: Callable[[ClaimFinding], Iterable[ClaimFinding]]
    ) -> list[ClaimFinding]:
        """All that one or more steps lead to, in the order of the file."""
        seen: dict[str, ClaimFinding] = {}
        pending = list(starts)
        while pending:
            new = [found for found in step(pending.pop()) if found.name not in seen]
            seen |= {found.name: found for found in new}
            pending += new
        return sorted(seen.values(), key=lambda found: self._positions[found.name])

    def _objections(self) -> list[Objection]:
        affected: dict[str, list[ClaimFinding]] = {}
        for found in self.papers:
            # A broken proof of a statement that we proved costs its users nothing.
            if found.failed or (found.failed_steps and found.verdict == "open"):
                users = self.reachable([found], lambda used: self._users[used.name])
                affected[found.name] = [user for user in users if not is_ours(user)]
            elif found.failed_steps:
                affected[found.name] = []

        def is_major(name: str) -> bool:
            return any(is_result(found) and not self._stands(found) for found in (self.claims[name], *affected[name]))

        majors = set(filter(is_major, affected))
        order = sorted(affected, key=lambda name: (name not in majors, _GRAVITY[self.claims[name].verdict]))
        objections = [
            Objection(number, self.claims[name], tuple(affected[name]), name in majors)
            for number, name in enumerate(order, start=1)
        ]
        for objection in objections:
            for found in objection.affected:
                self._broken_by[found.name].append(objection)
        return objections

    def _stands(self, found: ClaimFinding) -> bool:
        """We proved it, from cited results at most."""
        leans_on = (self.claims.get(name) for name in found.outcome.assumes)
        only_cited = all(other and other.claim.kind == "cited" for other in leans_on)
        return found.verdict == "proved" or (found.verdict == "conditional" and only_cited)

    def objection_to(self, found: ClaimFinding) -> Objection | None:
        return self._raised.get(found.name)

    def has_sound_steps(self, found: ClaimFinding) -> bool:
        used = self.uses(found)
        return bool(used) and not found.unchecked_uses and not found.gaps and all(map(self._stands, used))

    def broken_by(self, found: ClaimFinding) -> list[Objection]:
        """The objections to other claims on which the paper's proof of this one rests."""
        return self._broken_by.get(found.name, [])

    def has_broken_proof(self, found: ClaimFinding) -> bool:
        return not is_ours(found) and bool(found.failed_steps or self.broken_by(found))

    def is_not_established(self, found: ClaimFinding) -> bool:
        return found.verdict == "open" and self.has_broken_proof(found)

    def badge(self, found: ClaimFinding) -> Badge:
        if self.is_not_established(found):
            return Badge("not established", "doubt")
        if not found.failed and self.has_broken_proof(found):
            return Badge(f"{found.verdict}, but a step fails", "doubt")
        if found.verdict == "open" and found.claim.kind == "cited":
            return Badge("cited", "neutral")
        return Badge("not checked", "neutral") if is_prose(found) else BADGES[found.verdict]

    def anchor(self, found: ClaimFinding) -> str:
        return f"{self._prefix}-{self._positions[found.name] + 1}"

    def label(self, found: ClaimFinding) -> str:
        """`Theorem 4.1` where the place names just this claim, and otherwise its name in the file."""
        title = _numbered_title(found)
        return title if title and self._titles[title] == 1 else found.name

    def mention(self, found: ClaimFinding) -> Link:
        label = self.label(found)
        return Link(Styled("code", label) if label == found.name else label, self.anchor(found))

    def mention_name(self, name: str) -> Link | Styled:
        """It may not have been checked."""
        return self.mention(self.claims[name]) if name in self.claims else Styled("code", name)
