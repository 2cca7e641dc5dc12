"""Sorts one file's findings as a referee would: whose each statement is, what to object to, and how gravely.

It goes by `encoding`, `uses`, `repairs`, the referee's notes and the word that starts a claim. A failure of our own is
never an objection.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lemmacheck.claims.syntax import Show, Verdict
from lemmacheck.reports.appendix import quotes
from lemmacheck.reports.appendix.document import Badge, Link, Run, Styled
from lemmacheck.reports.appendix.prose import fill
from lemmacheck.reports.findings import ClaimFinding, DocumentFindings

Weight = Literal["major", "minor"] | None

BADGES: dict[Verdict, Badge] = {
    "proved": Badge("proved", "good"),
    "conditional": Badge("conditional", "good"),
    "refuted": Badge("false", "bad"),
    "ill-defined": Badge("ill-defined", "bad"),
    "vacuous": Badge("vacuous", "bad"),
    "open": Badge("undecided", "neutral"),
}
WEIGHTS: tuple[Weight, ...] = ("major", None, "minor")
_GRAVITY: dict[Verdict, int] = {"refuted": 0, "open": 1, "ill-defined": 2, "vacuous": 3, "conditional": 4, "proved": 5}


@dataclass(frozen=True)
class Objection:
    """Claims of the paper that fail, or have a step that fails, for one cause. `affected` are those that use them.

    It has no weight if what rests on it is not known.
    """

    number: int
    failures: tuple[ClaimFinding, ...]
    affected: tuple[ClaimFinding, ...]
    weight: Weight


def is_ours(found: ClaimFinding) -> bool:
    claim = found.claim
    return claim.encoding == "ours" or (claim.encoding is None and bool(claim.repairs))


def is_result(found: ClaimFinding) -> bool:
    return found.claim.kind in ("theorem", "corollary") and not is_ours(found)


def is_prose(found: ClaimFinding) -> bool:
    return not any(isinstance(clause, Show) for clause in found.claim.clauses)


def _by_cause(failures: Sequence[ClaimFinding]) -> list[list[ClaimFinding]]:
    """Union-find. What the referee has weighed or grouped is left as it is, and its first claim has the wording."""
    groups = {found.name: [found] for found in failures}

    def merge(name: str, into: str) -> None:
        if groups[name] is not groups[into]:
            moved = groups[name]
            groups[into] += moved
            groups.update({found.name: groups[into] for found in moved})

    for found in failures:
        for other in found.claim.same_cause:
            if other.name in groups:
                merge(found.name, other.name)
    free = [f for f in failures if len(groups[f.name]) == 1 and not f.claim.weight and not f.claim.same_cause]
    first: dict[Hashable, str] = {}
    for found in free:
        for mark in _marks_of_cause(found):
            merge(found.name, first.setdefault(mark, found.name))
    names = {found.name for found in free}
    for found in sorted(free, key=lambda found: len(found.failed_uses)):
        causes = [name for name in found.failed_uses if name in groups]
        if causes and names.issuperset(causes) and all(groups[name] is groups[causes[0]] for name in causes):
            merge(found.name, causes[0])
    distinct = {id(group): group for group in groups.values()}.values()
    return [sorted(group, key=lambda found: not found.claim.wording) for group in distinct]


def _marks_of_cause(found: ClaimFinding) -> Iterator[Hashable]:
    """Two failures have one cause if they are about the same numbered formula, or if one statement repairs both."""
    if re.search(r"\(\S*\d\S*\)", found.claim.at):
        yield "at", found.claim.at
    yield from (("repair", name) for name in found.repaired_by)


class Triage:
    """`prefix` keeps the anchors of several files apart. Only a `full` appendix sets out every claim."""

    def __init__(self, document: DocumentFindings, prefix: str, full: bool) -> None:
        self.document, self.full = document, full
        self.claims = {found.name: found for found in (*document.claims, *document.supporting)}
        self.papers = [found for found in self.claims.values() if not is_ours(found)]
        self.ours = [found for found in self.claims.values() if is_ours(found)]
        self.results = [found for found in self.papers if is_result(found)]
        self._prefix = prefix
        self._positions = {name: position for position, name in enumerate(self.claims)}
        self._places = Counter(found.claim.at for found in self.papers)
        self._named_places = Counter(found.claim.at for found in self.papers if is_called_by_place(found))
        self._users: dict[str, list[ClaimFinding]] = defaultdict(list)
        for found in self.claims.values():
            for used in self.uses(found):
                self._users[used.name].append(found)
        self.objections = self._objections()
        self._raised = {found.name: objection for objection in self.objections for found in objection.failures}
        self._broken_by: dict[str, list[Objection]] = defaultdict(list)
        for objection in self.objections:
            for found in objection.affected:
                self._broken_by[found.name].append(objection)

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
        is_whole = not self.document.errors and not self.document.left_out
        is_traced = is_whole and bool(self.results) and all(map(self.is_traced, self.results))
        drafts = []
        for group in _by_cause([found for found in self.papers if found.failed or found.failed_steps]):
            # A broken proof of a statement that we proved costs its users nothing.
            lost = [found for found in group if not self.stands(found)]
            users = self.reachable(lost, lambda used: self._users[used.name])
            affected = tuple(user for user in users if not is_ours(user) and all(user is not f for f in group))
            given = {found.claim.weight for found in group}
            weight: Weight = "minor" if is_traced or not lost else None
            if any(is_result(found) and not self.stands(found) for found in (*group, *affected)):
                weight = "major"
            drafts.append((tuple(group), affected, next((w for w in WEIGHTS if w and w in given), weight)))
        drafts.sort(key=lambda draft: (WEIGHTS.index(draft[2]), min(_GRAVITY[found.verdict] for found in draft[0])))
        return [Objection(number, *draft) for number, draft in enumerate(drafts, start=1)]

    def stands(self, found: ClaimFinding) -> bool:
        """We proved it, from cited results at most."""
        leans_on = (self.claims.get(name) for name in found.outcome.assumes)
        only_cited = all(other and other.claim.kind == "cited" for other in leans_on)
        return found.verdict == "proved" or (found.verdict == "conditional" and only_cited)

    def is_traced(self, found: ClaimFinding) -> bool:
        """Whether all that it rests on is known. A plain `uses` may be a guess, as all those of `import` are."""

        def is_settled(other: ClaimFinding) -> bool:
            is_leaf = other.claim.kind in ("cited", "step") and not other.claim.uses
            return self.stands(other) or other.failed or is_leaf

        below = self.reachable([found], lambda user: () if is_settled(user) else self.uses(user))
        return all(is_settled(f) or (f.claim.uses_only and not f.unchecked_uses) for f in (found, *below))

    def objection_to(self, found: ClaimFinding) -> Objection | None:
        return self._raised.get(found.name)

    def has_sound_steps(self, found: ClaimFinding) -> bool:
        used = self.uses(found)
        return bool(used) and not found.unchecked_uses and not found.gaps and all(map(self.stands, used))

    def broken_by(self, found: ClaimFinding) -> list[Objection]:
        """The objections to other claims on which the paper's proof of this one rests."""
        return self._broken_by.get(found.name, [])

    def has_broken_proof(self, found: ClaimFinding) -> bool:
        return not is_ours(found) and bool(found.failed_steps or self.broken_by(found))

    def restatements(self, found: ClaimFinding) -> list[ClaimFinding]:
        """For a result that its own proof does not establish: the corrections of it that we proved."""
        is_lost = is_result(found) and found.verdict == "open" and self.has_broken_proof(found)
        return [self.claims[name] for name in found.repaired_by if is_lost and self.stands(self.claims[name])]

    def is_not_established(self, found: ClaimFinding) -> bool:
        return found.verdict == "open" and self.has_broken_proof(found)

    def badge(self, found: ClaimFinding) -> Badge:
        if self.restatements(found):
            return Badge("proved as restated, but a step fails", "doubt")
        if self.is_not_established(found):
            return Badge("not established", "doubt")
        if not found.failed and self.has_broken_proof(found):
            return Badge(f"{found.verdict}, but a step fails", "doubt")
        if found.verdict == "open" and found.claim.kind == "cited":
            return Badge("cited", "neutral")
        return Badge("not checked", "neutral") if is_prose(found) else BADGES[found.verdict]

    def anchor(self, found: ClaimFinding) -> str:
        """Empty for a claim that is not set out."""
        if objection := self.objection_to(found):
            return f"{self._prefix}-objection-{objection.number}"
        return f"{self._prefix}-{self._positions[found.name] + 1}" if self.full else ""

    def own_place(self, found: ClaimFinding) -> str:
        """Its `at`, if that tells it from the paper's other claims."""
        at = found.claim.at
        is_its_own = self._places[at] == 1 or (is_called_by_place(found) and self._named_places[at] == 1)
        return at if is_its_own and not is_ours(found) else ""

    def is_part(self, found: ClaimFinding) -> bool:
        """Whether its place is what another claim is called, so that its verdict could be taken for that one's."""
        return found.claim.at in self._named_places and not is_called_by_place(found)

    def mention(self, found: ClaimFinding) -> Run:
        """By its place or its title. Its name in the file is the last resort."""
        words: Run = (Styled("code", found.name),)
        if place := self.own_place(found):
            words = quotes.remark(place)
        elif title := quotes.phrase(found.claim.title.removesuffix(".")):
            words = fill("“{}”", title)
        elif found.claim.at and not is_ours(found):
            words = fill(f"a {found.claim.kind} of {{}}", quotes.remark(found.claim.at))
        return (Link(words, anchor),) if (anchor := self.anchor(found)) else words

    def mention_name(self, name: str) -> Run:
        """It may not have been checked."""
        return self.mention(self.claims[name]) if name in self.claims else (Styled("code", name),)


def is_called_by_place(found: ClaimFinding) -> bool:
    """Whether its place is its own word and a number, as in `Lemma 3`."""
    words = found.claim.at.split()
    return len(words) == 2 and found.claim.kind != "step" and found.claim.kind in (words[0].lower(), "claim", "cited")
