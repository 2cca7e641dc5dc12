"""Completes a step's certificate with the proofs of its premises.

A step takes what is already established as assumptions, so the kernel replays each step once, and not once more for
every later one. The claim's own certificate is replayed whole.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.reports.outcome import Outcome


def linked(outcome: Outcome, established: Mapping[str, Outcome]) -> Outcome:
    """`established` is by the text of each statement."""
    certificate = dict(outcome.certificate or {})
    if outcome.verdict != "conditional" or not certificate.get("lemmas"):
        return outcome
    # Records are shared and never copied, so each is known by its identity.
    records: dict[object, Mapping[str, Any]] = {}
    parts = [outcome]
    for record in certificate["lemmas"]:
        needed = [record]
        if "steps" not in record and (proof := established.get(record["statement"])) and proof.certificate:
            parts.append(proof)
            needed = [*proof.certificate["lemmas"], _record(proof.certificate)]
            certificate |= {key: proof.certificate[key] for key in ("revision",) if key in proof.certificate}
            if files := proof.certificate.get("files"):
                certificate["files"] = {**certificate.get("files", {}), **files}
        records |= {id(each["steps"]) if "steps" in each else each["statement"]: each for each in needed}
    assumes = {parse_problem(each["statement"]).claim.name for each in records.values() if "steps" not in each}
    verdict = outcome.verdict if assumes else "proved"
    return replace(
        outcome,
        verdict=verdict,
        assurance="solver" if any(part.assurance == "solver" for part in parts) else "certified",
        certificate=certificate | {"verdict": verdict, "lemmas": list(records.values())},
        axioms=tuple(sorted({axiom for part in parts for axiom in part.axioms})),
        assumes=tuple(sorted(assumes)),
    )


def _record(certificate: Mapping[str, Any]) -> dict[str, Any]:
    return {key: certificate[key] for key in ("statement", "steps", "terms")}
