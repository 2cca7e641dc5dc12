"""The `uses` of each claim: what its proofs refer to or state, short of any cycle."""

from lemmacheck.formats.latex.outline import Paper, Statement

Uses = dict[Statement, list[Statement]]


def dependencies(paper: Paper) -> tuple[Uses, list[str]]:
    """Also warns of each reference that was left out."""
    order = {statement: index for index, statement in enumerate(paper.statements) if statement.is_claim}
    references = dict.fromkeys(
        (claim, used)
        for claim in order
        for proof in claim.proofs
        for used in (*paper.mentioned(proof.text), *proof.helpers)
        if used in order and used is not claim
    )
    uses: Uses = {claim: [] for claim in order}
    warnings = []
    # References to earlier claims cannot form a cycle, and are the likelier to be real, so they go in first.
    for claim, used in sorted(references, key=lambda pair: order[pair[1]] > order[pair[0]]):
        if order[used] > order[claim] and _reaches(uses, used, claim):
            warnings.append(f"{claim.place}: that {claim.at} uses {used.at} is left out, since it would close a cycle")
        else:
            uses[claim].append(used)
    return uses, warnings


def _reaches(uses: Uses, start: Statement, goal: Statement) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        fresh = set(uses[waiting.pop()]) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen
