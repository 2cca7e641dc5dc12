"""The `uses` of each claim: what its proofs refer to or state, short of any cycle."""

from collections.abc import Iterator

from lemmacheck.formats.latex.outline import Paper, Statement
from lemmacheck.formats.latex.references import Tone, references

Uses = dict[Statement, list[Statement]]


def dependencies(paper: Paper) -> tuple[Uses, list[str]]:
    """Also warns of each reference that was left out."""
    order = {statement: index for index, statement in enumerate(paper.statements) if statement.is_claim}
    tones: dict[tuple[Statement, Statement], set[Tone]] = {}
    for claim in order:
        for used, tone in _referred_to(paper, claim):
            if used in order and used is not claim:
                tones.setdefault((claim, used), set()).add(tone)
    uses: Uses = {claim: [] for claim in order}
    warnings = []
    # Of the edges on a cycle, the last one is lost. So "by Lemma 2" goes in first, and then what points back.
    for claim, used in sorted(tones, key=lambda pair: ("relies" not in tones[pair], order[pair[1]] > order[pair[0]])):
        left_out = f"{claim.place}: that {claim.at} uses {used.at} is left out, since"
        if tones[claim, used] == {"mentions"}:
            warnings.append(f"{left_out} its proof seems only to mention it")
        elif _reaches(uses, used, claim):
            warnings.append(f"{left_out} it would close a cycle")
        else:
            uses[claim].append(used)
    return {claim: sorted(used, key=order.__getitem__) for claim, used in uses.items()}, warnings


def _referred_to(paper: Paper, claim: Statement) -> Iterator[tuple[Statement, Tone]]:
    for label in (*claim.uses, *(label for proof in claim.proofs for label in proof.uses)):
        if label in paper.labelled:
            yield paper.labelled[label], "relies"
    for proof in claim.proofs:
        yield from ((helper, "relies") for helper in proof.helpers)
        found = references(proof.text)
        # A list that holds the claim itself, as in "in Lemmas 1 and 2 we allow", speaks about the paper.
        remarks = {each.group for each in found if each.first in (claim.label, claim.at) and each.tone == "plain"}
        for each in found:
            yield from ((used, "mentions" if each.group in remarks else each.tone) for used in paper.named(each))


def _reaches(uses: Uses, start: Statement, goal: Statement) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        fresh = set(uses[waiting.pop()]) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen
