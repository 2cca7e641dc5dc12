"""The findings as one JSON object. docs/reference/cli.md lists the keys."""

import json
from typing import Any

from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.reports.findings import (
    ClaimFinding,
    Consequence,
    DocumentFindings,
    ErrorFinding,
    Findings,
    FoundRepair,
    StepFinding,
)
from lemmacheck.reports.outcome import Evaluation

FORMAT = 1


def render(findings: Findings) -> str:
    """ASCII, so that it survives any locale."""
    record = {
        "format": FORMAT,
        "version": findings.version,
        "exit_status": int(findings.exit_status),
        "interrupted": findings.interrupted,
        "seconds": round(findings.seconds, 3),
        "documents": [_document(document) for document in findings.documents],
        "errors": [_error(error) for error in findings.errors],
        "claims": [_claim(claim) for claim in findings.claims],
        "supporting": [_claim(claim) for document in findings.documents for claim in document.supporting],
    }
    return json.dumps(record, indent=1)


def _document(document: DocumentFindings) -> dict[str, Any]:
    return {
        "file": document.file,
        "paper": document.paper,
        "source": document.source,
        "sha256": document.sha256,
        "attachments": dict(document.attachments),
    }


def _error(found: ErrorFinding) -> dict[str, Any]:
    error, place = found.error, found.error.place
    return {
        "file": place.file,
        "line": place.line,
        "column": place.column,
        "message": error.message,
        "hint": error.hint,
    }


def _claim(found: ClaimFinding) -> dict[str, Any]:
    claim = found.claim
    return {
        "file": found.file,
        "line": claim.place.line,
        "name": claim.name,
        "kind": claim.kind,
        "title": claim.title,
        "at": claim.at,
        "encoding": claim.encoding,
        **_outcome(found),
        "gaps": found.gaps,
        "not_established": found.not_established,
        "unchecked_uses": found.unchecked_uses,
        "facts": [fact.name for fact in claim.facts],
        "affects": found.affects,
        "repaired_by": found.repaired_by,
        **_repairs(found),
        "expect": claim.expect,
        "meets_expect": found.meets_expect,
        "steps": [_step(step) for step in found.steps],
    }


def _step(step: StepFinding) -> dict[str, Any]:
    repairs = {} if step.repairs is None else {"repairs": [_repair(repair) for repair in step.repairs]}
    return {"name": step.name, "line": step.line, "clause": show(step.clause), **_outcome(step), **repairs}


def _repairs(found: ClaimFinding) -> dict[str, Any]:
    """The keys that only `--repair` adds."""
    if found.unneeded is not None:
        return {"unneeded": [show(assumption) for assumption in found.unneeded]}
    if found.repairs is None:
        return {}
    return {
        "repairs": [_repair(repair) for repair in found.repairs],
        "consequences_of": {name: _consequences(reach) for name, reach in found.consequences_of.items()},
    }


def _repair(repair: FoundRepair) -> dict[str, Any]:
    return {
        "change": repair.change,
        "claim": show_claim(repair.problem.claim),
        "definitions": [definition.text for definition in repair.problem.definitions.values()],
        "verdict": repair.outcome.verdict,
        "assurance": repair.outcome.assurance,
        "axioms": repair.outcome.axioms,
        "consequences": _consequences(repair.consequences),
    }


def _consequences(consequences: tuple[Consequence, ...]) -> list[dict[str, Any]]:
    return [{"name": user.name, "status": user.status, "assumes": user.assumes} for user in consequences]


def _outcome(found: ClaimFinding | StepFinding) -> dict[str, Any]:
    outcome = found.outcome
    return {
        "verdict": outcome.verdict,
        "assurance": outcome.assurance,
        "witness": None if outcome.witness is None else dict(outcome.witness),
        "evaluations": [_evaluation(evaluation) for evaluation in outcome.evaluations],
        "witness_failure": outcome.witness_failure,
        "assumes": outcome.assumes,
        "axioms": outcome.axioms,
        "assumptions_met": outcome.assumptions_met,
        "explanation": outcome.plain_explanation,
        "reason": outcome.reason,
        "learned": dict(outcome.learned),
        "seconds": round(found.seconds, 3),
        "cached": found.cached,
    }


def _evaluation(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "role": evaluation.role,
        "clause": show(evaluation.clause),
        "holds": evaluation.holds,
        "culprit": None if evaluation.culprit is None else show(evaluation.culprit),
        "link": None if evaluation.link is None else show(evaluation.link),
        "at": {show(reading.term): reading.value for reading in evaluation.at},
        "instance": {show(reading.term): reading.value for reading in evaluation.instance},
        "because": [*map(show, evaluation.because), *filter(None, [evaluation.remark])],
        "readings": [
            {"term": show(reading.term), "value": reading.value, "exact": reading.exact}
            for reading in evaluation.readings
        ],
    }
