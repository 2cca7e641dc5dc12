"""From the checks of one document to its findings: what each failure means for the claims that rest on it."""

from collections import defaultdict
from collections.abc import Mapping

from lemmacheck.claims.syntax import Document
from lemmacheck.reports.findings import FAILED, ClaimFinding, StepFinding
from lemmacheck.run.schedule import Check


def find_claims(document: Document, checks: Mapping[str, Check]) -> list[ClaimFinding]:
    """One finding for each check without an error, in the order of the file. `checks` is in dependency order."""
    problems = {p.claim.name: p for p in (*document.included, *document.problems) if p.claim.name in checks}
    position = {name: index for index, name in enumerate(problems)}
    listed = {name: problem for name, problem in problems.items() if not checks[name].error}
    failed = {name for name in listed if checks[name].outcome.verdict in FAILED}

    failed_uses: dict[str, set[str]] = {}
    for name, check in checks.items():
        used = {premise.problem.claim.name for premise in check.used}
        failed_uses[name] = (used & failed).union(*(failed_uses[premise] for premise in used))

    affects, repaired_by = defaultdict(list), defaultdict(list)
    for name, problem in listed.items():
        for cause in failed_uses[name]:
            affects[cause].append(name)
        for target in {target.name for target in problem.claim.repairs}:
            repaired_by[target].append(name)

    findings = []
    for name, problem in listed.items():
        *step_statements, statement = checks[name].statements
        steps = (
            StepFinding(step.clause, step.problem, work.outcome, work.seconds, work.cached)
            for step, work in zip(checks[name].steps, step_statements, strict=True)
        )
        findings.append(
            ClaimFinding(
                problem,
                statement.outcome,
                statement.seconds,
                statement.cached,
                tuple(sorted(steps, key=lambda step: step.line)),
                failed_uses=tuple(sorted(failed_uses[name], key=position.__getitem__)),
                unchecked_uses=tuple(dict.fromkeys(u.name for u in problem.claim.uses if u.name not in listed)),
                affects=tuple(affects[name]),
                repaired_by=tuple(repaired_by[name]),
                interrupted=not checks[name].is_finished and statement.outcome.verdict == "open",
            )
        )
    return findings
