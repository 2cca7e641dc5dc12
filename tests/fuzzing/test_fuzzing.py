"""A seeded slice of each long run. Each has a fresh process, since z3's threads do not survive a fork."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from fuzzing import campaign, generating, reach, summary
from fuzzing.certificate_trials import StoredCertificates
from fuzzing.faults import FAULTS
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem

CERTIFICATES = sorted((Path(__file__).parent / "samples" / "certificates").glob("*.json"))


def output(*arguments):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(command, cwd=campaign.ROOT / "tests", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run(*arguments):
    lines = (line.split(maxsplit=1) for line in output(*arguments).splitlines())
    return {name.partition(", of ")[0]: int(number) for number, name in lines}


@pytest.mark.parametrize(
    ("target", "count", "evidence"),
    [
        ("claims", 130, ["clauses evaluated both ways", "verdicts that cvc5 decided too", "damaged certificates"]),
        ("oddities", 60, ["clauses evaluated both ways", "prover rules that succeeded"]),
        ("papers", 25, ["papers scanned", "papers imported"]),
        ("certificates", 40, ["damaged certificates", "new steps that were accepted, and evaluated"]),
        ("readers", 800, [f".{ending} files refused" for ending in ("claims", "smt2", "tex", "nnet", "onnx", "json")]),
    ],
)
def test_no_bug_turns_up(target, count, evidence):
    totals = run("fuzzing", target, "--count", str(count))
    assert [name for name in evidence if not totals.get(name)] == []


def test_planted_faults_turn_up():
    signs = json.loads(output("fuzzing.faults"))
    assert [fault for fault in FAULTS if signs[fault] is None] == []
    assert [fault for fault, (_, kind) in signs.items() if "crash" in kind] == ["a reader crashes"]


def test_the_certificates_that_get_damaged_call_every_rule():
    stored = StoredCertificates(campaign.OWN_CERTIFICATES)
    assert stored.calling.keys() == reach.KERNEL_RULES
    assert verify(stored.draw("premise", Random(0))).verdict == "conditional"


def test_every_part_of_the_language_is_generated_in_a_claim_that_has_a_meaning(monkeypatch):
    monkeypatch.setattr(generating.Writer, "fitted", lambda _, term: f"{term} = 0")
    missing, random, signs = set(reach.LANGUAGE), Random(0), {"WholeAxis": "[:", "Bars": "‖", "Induct": "induct"}
    for number in range(30_000):
        text = generating.random_claim(random)[1]
        words = {*re.findall(r"\w+|\[:|\S", text)}
        # Reading takes far longer than writing, so most texts are passed over.
        if number < 100 or any(
            words & {signs.get(part), part.lower(), *part.split()} - {"is", "for"} for part in missing
        ):
            with suppress(InputError):
                if (new := missing & reach.parts_of(problem := parse_problem(text, generating.FILE))) and lower(
                    problem
                ):
                    missing -= new
        if not missing:
            break
    assert missing == set()


def test_a_run_resumes_and_logs_add_up(tmp_path):
    logs = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    row = {"target": "chains", "seed": "0", "digest": 1, "counts": {}, "bugs": [], "reached": {}, "seconds": 1}
    for log, numbers in zip(logs, ([0, 1], [1, 2]), strict=True):
        log.write_text("\n".join(json.dumps(row | {"number": k}) for k in numbers) + '\n{"target": "cha')
    assert run("fuzzing", "chains", "--count", "30", "--log", logs[0])["true chains"] > 0
    assert [row["number"] for row in summary.read(logs)] == list(range(30))


@pytest.mark.parametrize("path", CERTIFICATES, ids=lambda path: path.stem)
def test_a_sample_certificate_holds_before_it_is_damaged(path):
    certificate = json.loads(path.read_text())
    assert verify(certificate).verdict == certificate["verdict"]
